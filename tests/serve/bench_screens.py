"""Times each screen of the page, in Chromium, over the 100,000 visits of the history's benchmark.

A screen has shown once every portrait in the window has. Takes a folder that has those files
already, or makes them.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import browser
import service

ROUNDS = 3
SHOWN = """(selector) => document.querySelector(selector) && [...document.images].every(
  (image) => image.complete || image.getBoundingClientRect().top > innerHeight)"""


def read_cpu_s():
    """Of every process that this one has started, at any depth, by their ids."""
    fields = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()

    def is_ours(pid):
        return pid in fields and ((parent := int(fields[pid][1])) == os.getpid() or is_ours(parent))
    return {pid: (int(one[11]) + int(one[12])) / os.sysconf("SC_CLK_TCK")
            for pid, one in fields.items() if is_ours(pid)}


def time_screens(running, page):
    stranger = running.call("GET", "groups", which="strangers", limit=1)["groups"][0]["group"]
    day = running.call("GET", "visits", limit=1)["visits"][0]["date"][:8] + "01"
    page.goto(running.link)
    for screen in ["visits", "visits?name=0", "visits?name=99", "visits?source=camera+1",
                   f"visits?date={day}", "strangers", f"stranger?group={stranger}", "people",
                   "person?name=0", "cameras"]:
        times_s, cpus_s = [], []
        for _ in range(ROUNDS):
            page.goto("about:blank")
            before, start = read_cpu_s(), time.monotonic()
            page.goto(f"{running.url}#{screen}")
            page.wait_for_function(SHOWN, arg="main .tile img, main .empty")
            times_s.append(time.monotonic() - start)
            cpus_s.append(sum(cpu_s - before.get(pid, 0) for pid, cpu_s in read_cpu_s().items()))
        print(f"{screen:28} {statistics.median(times_s):.2f} s, and "
              f"{statistics.median(cpus_s):.2f} s of the service's and the browser's CPU",
              flush=True)


def main(folder):
    if not (folder / "history.db").exists():
        made = subprocess.run([Path(os.environ["FACEIDENT_BUILD_DIR"], "tests/bench-history"),
                               folder], stdout=subprocess.DEVNULL)
        if made.returncode:
            sys.exit(made.returncode)
    running = service.Service(folder)
    try:
        with browser.chromium() as chromium:
            time_screens(running, chromium.new_page(**browser.DESK))
    finally:
        running.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="faceident-screens-") as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
