"""Using the Import pages without a browser."""

import re
import time
from html import unescape
from html.parser import HTMLParser

PAPERS = "".join(
    f"TY  - JOUR\nTI  - {title}\nAB  - About {title}.\nDO  - 10.1000/{doi}\nER  - \n\n"
    for title, doi in [("Salt and sleep", "a"), ("Tea and mood", "b"), ("Salt and sleep", "a")]
)
VOTES = "item,rater,decision\np1,ann,include\np2,ann,exclude\np1,bob,exclude\n"


class FirstForm(HTMLParser):
    """What a browser would send for the first form under `main`, as it stands."""

    def __init__(self, page):
        super().__init__()
        self.values, self.offered, self.name = {}, set(), None
        self.feed(re.search(r"<main.*?(<form.*?</form>)", page.text, re.S)[1])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.offered.add(given.get("name"))
        if tag == "form":
            self.action = given["action"]
        elif tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            self.values[given["name"]] = given.get("value", "on")
        elif tag in ("select", "textarea"):
            self.name, self.values[given["name"]] = given["name"], ""
        elif tag == "option" and "selected" in given:
            self.values[self.name] = given["value"]

    def handle_data(self, data):
        if self.lasttag == "textarea" and self.name:
            self.values[self.name] += data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag == "textarea":
            self.name = None


def settled(client, page):
    deadline = time.monotonic() + 60
    while "refresh" in page.headers:
        assert time.monotonic() < deadline
        time.sleep(0.02)
        page = client.get(page.url, follow_redirects=True)
    return page


def upload(client, files, path="/import/upload", wait=True, **fields):
    parts = [("files", (name, data)) for name, data in files.items()]
    data = {"csrf": client.csrf, "back": "/import", "form": path} | fields
    page = client.post(path, data=data, files=parts, follow_redirects=True)
    return settled(client, page) if wait else page


def send(client, page, action, changes=None, wait=True):
    """Press a button of the page's form. Only fields that it has can be changed."""
    form, changes = FirstForm(page), changes or {}
    assert changes.keys() <= form.offered
    data = form.values | changes | {"action": action}
    page = client.post(form.action, data=data, follow_redirects=True)
    return settled(client, page) if wait else page


def words(page):
    main = re.search(r"<main.*</main>", page.text, re.S)[0]
    text = re.sub(r"<[^>]+>", " ", re.sub(r"</?(b|bdi|a)\b[^>]*>", "", main))
    return " ".join(unescape(text).split())
