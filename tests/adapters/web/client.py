import re
from functools import cache
from html import unescape

from fastapi.testclient import TestClient

from verdict_ledger import Ledger
from verdict_ledger.adapters.web.server import create_app


@cache
def described_paths():
    """Every app has the same routes, and describing them is slow. This ledger never connects."""
    return create_app(Ledger("host=unused")).openapi()["paths"]


class Client(TestClient):
    """Signed in to the pages, and sending the same token to the API."""

    def __init__(self, app, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(app, headers=headers, follow_redirects=False)
        self.token, self.signed_in = token, self.get("/sign-in", params={"token": token})
        self.csrf = re.search(r'name="csrf" value="(\w+)"', self.get("/sign-in").text)[1]

    def submit(self, path, /, **fields):
        return self.post(path, data={"csrf": self.csrf} | fields)

    def form(self, address, action):
        """The whole action and the hidden fields of the page's form whose action starts so."""
        text = self.get(address, follow_redirects=True).text
        form = re.search(
            rf'<form method="post" action="({re.escape(action)}.*?)"(.*?)</form>', text, re.S
        )
        hidden = re.findall(r'<input type="hidden" name="(.*?)" value="(.*?)">', form[2], re.S)
        return unescape(form[1]), {unescape(name): unescape(value) for name, value in hidden}

    def fill_in(self, address, action, /, **fields):
        """Fill in that form, and give the page that follows."""
        action, hidden = self.form(address, action)
        return self.post(action, data=hidden | fields, follow_redirects=True)

    def join(self, link):
        """Accept an invitation, whichever host its link names."""
        return self.fill_in(link[link.index("/join") :], "/join")

    def ask(self, path, /, **offered):
        """GET, with those of these parameters that the route takes. A page passes over others."""
        if described := described_paths().get(path):
            taken = {parameter["name"] for parameter in described["get"].get("parameters", ())}
            offered = {name: offered[name] for name in offered.keys() & taken}
        return self.get(path, params=offered)

    def call(self, path, /, key=None, **body):
        return self.post(
            f"/api/v1/{path}", json=body, headers={"Idempotency-Key": key} if key else {}
        )


def score_fields(scores):
    return {f"score.{name}": str(value).lower() for name, value in scores.items()}
