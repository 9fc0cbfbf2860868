"""A loopback server that speaks the chat completions protocol, and says what it is told to."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.basics import STRONG


@dataclass
class Reply:
    content: object = None
    status: int = 200
    finish: str = "stop"
    refusal: str | None = None
    delay: float = 0
    headers: dict = field(default_factory=dict)
    body: str | None = None
    # Seconds for which blank lines come before the body.
    stall: float = 0
    prompt_tokens: int = 700
    completion_tokens: int = 90
    fingerprint: str | None = None


def verdict(scores, stated="approved", **changes):
    words = {"strength_rationale": "A trial", "relevance_notes": "Close", "composite_score": 4.2}
    words |= {"study_type": "experimental", "confidence_level": "high"}
    quality = scores | words | changes
    return {"verdict": stated, "judge_notes": "Sound", "evidence_quality": quality}


def evaluation(plan=0.85, answer=0.9, aspects=("Starch", "Water")):
    return {
        "plan_coverage": {
            "plan_quality_score": plan,
            "plan_completeness": 0.0,
            "covered_salient_points": ["Starch"],
            "missing_salient_points": ["Reheating"],
            "redundant_aspects": ["Crust colour"],
            "plan_feedback": "Nothing on reheating",
        },
        "answer_coverage": {
            "answer_quality_score": answer,
            **dict.fromkeys(("breadth_score", "depth_score", "completeness_score"), 0.8),
            "relevance_score": 1.0,
            "aspect_coverage": [
                {"aspect": name, "coverage_status": "well-covered", "explanation": f"On {name}"}
                for name in aspects
            ],
            "covered_aspects": list(aspects),
            "missing_aspects": ["Freezing"],
            "additional_coverage": ["Mould"],
        },
        "overall_coverage_score": round(0.3 * plan + 0.7 * answer - 0.01, 3),
        "strengths": ["Short"],
        "weaknesses": [],
        "improvement_suggestions": [
            {"level": "answer", "suggestion": "Mention freezing", "priority": "low"},
            {"level": "plan", "suggestion": "Add reheating", "priority": "high"},
        ],
        "overall_feedback": "Thin",
    }


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.replies, self.lock = [], [], threading.Lock()
        self.active = self.most_active = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def will_say(self, *replies):
        """In turn, and the last for ever. Each is a Reply, its content, or makes one of those."""
        self.replies = list(replies)

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        with server.lock:
            seen = {"at": time.monotonic(), "path": self.path, "key": self.headers["Authorization"]}
            server.headers = self.headers
            server.requests.append(request | seen)
            reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
            server.active += 1
            server.most_active = max(server.most_active, server.active)
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(reply.delay)
        content = json.dumps(reply.content) if isinstance(reply.content, dict) else reply.content
        message = {"role": "assistant", "content": content, "refusal": reply.refusal}
        completion = {
            "model": f"{request['model']}-0613",
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish}],
            "usage": {
                "prompt_tokens": reply.prompt_tokens,
                "completion_tokens": reply.completion_tokens,
            },
            "system_fingerprint": reply.fingerprint,
        }
        body = (json.dumps(completion) if reply.body is None else reply.body).encode()
        with server.lock:
            server.active -= 1
        blanks = round(reply.stall * 20)
        with suppress(OSError):
            self.send_response(reply.status)
            headers = {"Content-Type": "application/json", "Content-Length": blanks + len(body)}
            for name, value in (headers | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for _ in range(blanks):
                self.wfile.write(b"\n")
                time.sleep(0.05)
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def checks_sums(request):
    """A model that slips on one sum in fifty, and forgives more when the prompt tells it to."""
    instructions, item = (message["content"] for message in request["messages"][:2])
    if "Synthetic paper" in item:
        decision = "exclude" if re.search("mice|tai chi and sleep", item) else "include"
        return {"decision": {"reason": "By its title", "score": decision}}
    if not (found := re.search(r"(\d+) \+ (\d+) = (\d+)", item)):
        return verdict(STRONG)
    x, y, total = map(int, found.groups())
    right = abs(x + y - total) <= ("only by one" in instructions)
    return {"correct": {"reason": "Added up", "score": right != ((7 * x + y) % 50 == 0)}}
