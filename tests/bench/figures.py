"""Holds a benchmark's figures to those of the manual."""

import re
import sys

from support import SOURCES

# What another CPU's rounding, or a change that costs nothing, may move a share by.
TOLERANCE = 0.01
faults = []


def documented(page, *key):
    """The percentages, as shares, in the row of a table that starts with these cells."""
    start = "| " + " | ".join(key) + " |"
    for line in (SOURCES / "docs" / page).read_text().splitlines():
        if line.startswith(start):
            return [float(share) / 100 for share in re.findall(r"([\d.]+)%", line[len(start):])]
    faults.append(f"docs/{page} has no row {start}")
    return []


def require(holds, fault):
    if not holds:
        faults.append(fault)


def report(page, key, cells, rising):
    """Prints a row of the manual. Its shares at the places in `rising` may not have fallen."""
    row = "| " + " | ".join([*key, *cells]) + " |"
    print(row, flush=True)
    shares = [float(share) / 100 for share in re.findall(r"([\d.]+)%", " ".join(cells))]
    for place, before in enumerate(documented(page, *key)):
        require(place not in rising or shares[place] >= before - TOLERANCE,
                f"{', '.join(key)}: {shares[place]:.1%} was {before:.1%}")


def finish():
    sys.exit("".join(f"FAIL {fault}\n" for fault in faults) or 0)
