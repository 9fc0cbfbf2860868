"""A webhook on the loopback address, which checks signatures with the scheme's own library."""

import base64
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
PATH = "/hooks/private-path"


class Receiver(ThreadingHTTPServer):
    """`script` has the next answers: a status, "hang" or "trickle". After those it answers 204.

    Each answer has `retry_after` as its Retry-After, if that is set.
    """

    retry_after = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        # Until `start`, the port is held and refuses connections.
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_port}{PATH}"
        self.script, self.requests, self.taken = [], [], []
        self.stuck, self.over = threading.Event(), threading.Event()
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01])

    def start(self):
        self.server_activate()
        self.thread.start()

    def __exit__(self, *exception):
        self.over.set()
        if self.thread.is_alive():
            self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        server.requests.append((self.path, self.headers["webhook-id"]))
        answer = server.script.pop(0) if server.script else 204
        try:
            notice = Webhook(SECRET).verify(body, dict(self.headers))
        except WebhookVerificationError:
            answer = 401
        if answer in ("hang", "trickle"):
            server.stuck.set()
            with suppress(OSError):
                while not server.over.wait(0.05):
                    self.wfile.write(b"H" if answer == "trickle" else b"")
            return
        if answer == 204:
            server.taken.append(notice)
        self.send_response(answer)
        self.send_header("location", "/elsewhere")
        if server.retry_after:
            self.send_header("retry-after", server.retry_after)
        self.end_headers()

    def log_message(self, *arguments):
        pass
