#!/usr/bin/env python3
"""Adds up the GstCheck and unittest cases in meson's JSON test logs."""

import json
import re
import sys
from pathlib import Path


def total(pattern: str, text: str) -> int:
    return sum(int(number) for number in re.findall(pattern, text, re.MULTILINE))


def main() -> None:
    passed = failed = 0
    skips: list[str] = []
    for log in sys.argv[1:]:
        for line in Path(log).read_text().splitlines():
            program = json.loads(line)
            output = program.get("stdout", "") + program.get("stderr", "")
            ran = total(r"(?:%: Checks:|^Ran) (\d+)", output) - total(r"skipped=(\d+)", output)
            bad = total(r"(?:Failures: |Errors: |failures=|errors=)(\d+)", output)
            broke = program["result"] not in ("OK", "SKIP")
            reasons = re.findall(r"SKIP .*", output)
            if not (ran or broke or reasons):
                reasons = [f"SKIP {program['name']}: it checked nothing"]
            passed += max(ran - bad, 0)
            failed += max(bad, int(broke))
            skips += reasons

    for skip in sorted(set(skips)):
        print(skip)
    print(f"{passed} passed, {failed} failed" + (f", {len(skips)} skipped" if skips else ""))


if __name__ == "__main__":
    main()
