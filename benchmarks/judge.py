"""16 calls at once beside one, at 200 ms a call: python -m benchmarks.judge"""

import sys
from functools import partial

from benchmarks.workload import scratch_server, seconds
from tests.support.basics import STRONG
from tests.support.model_server import ModelServer, Reply, verdict
from verdict_ledger import Content, Ledger, Submit

CLAIMS = 320


def main():
    with scratch_server() as (_, url), ModelServer() as model, Ledger(url, by="bench") as ledger:
        model.will_say(Reply(verdict(STRONG), delay=0.2))
        ledger.record(
            Submit(rubric="evidence", item=f"c{n}", content=Content(text=f"Claim {n}"))
            for n in range(CLAIMS)
        )
        judge = partial(ledger.judge, "evidence", model="m", base_url=model.url)
        judge(rater="warm-up", limit=1)
        one, many = (seconds(partial(judge, rater=f"j{n}", concurrency=n)) for n in (1, 16))
        assert ledger.agreement("evidence", raters=["j1", "j16"]).items == CLAIMS
    print(f"{CLAIMS} claims: {one:.1f} s singly, {many:.1f} s at 16; ratio {one / many:.1f}")
    sys.exit(one / many < 12)


if __name__ == "__main__":
    main()
