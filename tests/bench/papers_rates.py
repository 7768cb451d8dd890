"""Prints the table of docs/accuracy.md on the papers' matchers. Fails if one names under two thirds
of those whom a threshold chosen afterwards would, or breaks the rate."""

import subprocess
import sys
import tempfile
from pathlib import Path

import figures
from support import DATA, SKIPPED_STATUS, json_lines

RATE = 0.01


def link(folder, people):
    folder.mkdir()
    for person in people:
        (folder / person.name).symlink_to(person.resolve())
    return folder


def report(title, people, *options):
    words = ["faceident", "evaluate", "--gallery", people, "--probes", people, "--photos=1",
             "--enrolled=20", "--draws=100", f"--false-alarm-rate={RATE}", "--json", *options]
    for row in json_lines(subprocess.run(words, check=True, text=True,
                                         stdout=subprocess.PIPE).stdout):
        key = [f"`{row['matcher']}`", title]
        figures.require(row["strangers_named"] <= RATE, f"{key}: too many strangers are named")
        figures.require(row["named"] >= 2 / 3 * row["named_at_measured"], f"{key}: too few are")
        figures.report("accuracy.md", key,
                       [*(f"{row[name]:.1%}" for name in ("rank1", "named", "named_at_measured")),
                        f"{row['strangers_named']:.2%}"], rising=[0, 1])


def main(scratch):
    news = link(scratch / "news", [person for person in sorted((DATA / "lfw/fit").iterdir())
                                   if len(list(person.iterdir())) > 1])
    london = link(scratch / "london", sorted((DATA / "london").iterdir())[1::2])
    both = "--matcher=union,dsf", "--train", news
    report("London", london, "--first-photos", *both)
    report("ORL", DATA / "orl", *both)
    report("ORL, `--aligned`", DATA / "orl", "--matcher=union", "--aligned")
    figures.finish()


if __name__ == "__main__":
    if not DATA.exists():
        print("SKIP papers-rates: there is no face data (set FACEIDENT_DATA)")
        sys.exit(SKIPPED_STATUS)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
