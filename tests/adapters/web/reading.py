"""Reading a page's text as a person would."""

import re
from html import unescape


def words(reply):
    main = reply.text.partition("<main")[2].partition(">")[2]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", main)).split())


def errors(reply):
    """Each marked field's name, or its group's legend, with the error beside it."""
    messages = dict(re.findall(r'<p class="error" id="([\w-]+)">(.*?)</p>', reply.text, re.S))
    fields = re.findall(r'name="([^"]+)"[^>]*aria-describedby="([\w-]+)"', reply.text)
    groups = re.findall(r'aria-describedby="([\w-]+)">\s*<legend>(\w+)', reply.text)
    return {name: unescape(messages[at]) for name, at in fields + [pair[::-1] for pair in groups]}


def linked_items(reply):
    return re.findall(r'href="/why\?item=(\w+)', reply.text)


def follow(client, reply, label):
    [address, *_] = re.findall(rf'href="([^"]*)"[^>]*>\s*{re.escape(label)}', reply.text)
    return client.get(unescape(address))
