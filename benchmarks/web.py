"""The rate and why pages under 20 raters at once, at two sizes: python -m benchmarks.web"""

import html
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import httpx

from benchmarks.workload import DIMENSIONS, scratch_server, write_ratings
from verdict_ledger import Content, Ledger, Submit

RATERS, ITEMS_EACH, SIZES = 20, 25, (10_000, 100_000)


def rate_some(address, token):
    """Seconds for each page. Any failure raises."""
    times = {"rate page": [], "saving": [], "why page": []}
    with httpx.Client(base_url=address, timeout=60) as client:
        client.get("/sign-in", params={"token": token})
        path = "/rate"
        for _ in range(ITEMS_EACH):
            page = client.get(path, follow_redirects=True).raise_for_status()
            action = html.unescape(re.search(r'action="(/rate.*?)"', page.text)[1])
            hidden = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text)
            form = {name: html.unescape(value) for name, value in hidden}
            saved = client.post(action, data=form | {f"score.{name}": 1 for name in DIMENSIONS})
            assert saved.status_code == 303, saved.text
            why = client.get(action.replace("/rate", "/why")).raise_for_status()
            for seconds, reply in zip(times.values(), (page, saved, why), strict=True):
                seconds.append(sum(r.elapsed.total_seconds() for r in (*reply.history, reply)))
            path = saved.headers["location"]
    return times


def measure(folder, url, size):
    with Ledger(url, f"size{size}", by="benchmark") as ledger:
        ledger.import_files(write_ratings(folder / "ratings.csv", size), rubric="evidence")
        # Raters are offered only items that still need a rating.
        ledger.record(
            Submit(
                rubric="evidence", item=f"open-{n}", content=Content(text=f"Synthetic claim {n}")
            )
            for n in range(RATERS * ITEMS_EACH)
        )
        tokens = [ledger.add_user(f"web-{n}").token for n in range(RATERS)]
        command = [sys.executable, "-m", "verdict_ledger", "--db", url, "--ledger", ledger.name]
        with subprocess.Popen([*command, "serve", "--port=0"], stdout=subprocess.PIPE) as server:
            address = re.search(rb"http://[\d.]+:\d+", server.stdout.readline())[0].decode()
            try:
                with ThreadPoolExecutor(RATERS) as pool:
                    runs = list(pool.map(rate_some, [address] * RATERS, tokens))
            finally:
                server.terminate()
        assert ledger.verify().ok
    return {name: median(t for run in runs for t in run[name]) for name in runs[0]}


def main():
    with scratch_server() as (folder, url):
        small, large = (measure(folder, url, size) for size in SIZES)
    for name in small:
        ratio = large[name] / small[name]
        print(f"{name}: {small[name]:.3f} s, then {large[name]:.3f} s; ratio {ratio:.2f}")
    sys.exit(any(large[name] > 1.5 * small[name] for name in small))


if __name__ == "__main__":
    main()
