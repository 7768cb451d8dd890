"""Prints the tables of docs/accuracy.md, and fails if a figure has fallen or the rate is broken.

Words on the command line choose sections.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import figures
import peer_trials
from support import DATA, SKIPPED_STATUS, json_lines

RATES = 0.01, 0.001
SINGLE = "sunglasses,scarf,hand,mask"
LFW = DATA / "lfw/test"


def evaluate(gallery, probes, *options):
    words = ["faceident", "evaluate", "--gallery", gallery, "--probes", probes, "--photos", 1,
             "--false-alarm-rate", ",".join(map(str, RATES)), "--json", *options]
    return json_lines(subprocess.run([str(word) for word in words], check=True, text=True,
                                     stdout=subprocess.PIPE).stdout)


def report(title, gallery, *options, probes=None, with_peer=True):
    with tempfile.TemporaryDirectory() as saved:
        rows = evaluate(gallery, probes or gallery, *options, *["--save", saved] * with_peer)

        for pair in zip(rows[::2], rows[1::2]):
            condition = "+".join(word for word in (pair[0]["occlusion"], pair[0]["degradation"])
                                 if word != "none") or "none"
            peer = peer_trials.measure(Path(saved), condition, RATES) if with_peer else [None] * 2
            cells = []
            for row, theirs in zip(pair, peer):
                figures.require(row["strangers_named_low"] <= row["false_alarm_rate"],
                                f"{title}, {condition}: too many strangers are named")
                cells += [f"{row['named']:.1%}", *([f"{theirs:.1%}"] if with_peer else []),
                          f"{row['strangers_named']:.2%}"]
            figures.report("accuracy.md", [title, condition], [*cells, f"{pair[0]['rank1']:.1%}"],
                           rising=[0, len(cells) // 2, len(cells)])


def london():
    """The models were fitted to every other person, from the first."""
    with tempfile.TemporaryDirectory() as held_out:
        for person in sorted((DATA / "london").iterdir())[1::2]:
            (Path(held_out) / person.name).symlink_to(person.resolve())

        options = held_out, "--first-photos", "--enrolled", 25, "--draws", 40
        report("London, 25", *options, "--occlusion", f"none,{SINGLE},combined")
        report("London, 25, `parts`", *options, "--matcher", "parts",
               "--occlusion", "none,sunglasses,mask,combined", with_peer=False)
        report("London, 5, enrolled covered", held_out, "--first-photos", "--enrolled", 5,
               "--draws", 100, "--occlusion", f"{SINGLE},hat,glasses", "--cover-enrolled",
               with_peer=False)


def orl():
    report("ORL, 20", DATA / "orl", "--enrolled", 20, "--draws", 40,
           "--occlusion", f"none,{SINGLE}")
    for size in 1, 5:
        report(f"ORL, {size}", DATA / "orl", "--enrolled", size, "--draws", 200,
               "--occlusion", "none,sunglasses,mask", with_peer=False)


def masks():
    report("MFR2, 12 filled to 100", DATA / "mfr2/bare", "--enrolled", 12, "--draws", 60,
           "--fill", LFW, "--fill-to", 100, probes=DATA / "mfr2/masked")
    report("MFR2, 5, enrolled in masks", DATA / "mfr2/masked", "--enrolled", 5, "--draws", 200,
           with_peer=False)


def pointing():
    report("Pointing, 8", DATA / "pointing/frontal", "--enrolled", 8, "--draws", 60,
           probes=DATA / "pointing/turned")


def lfw():
    for size, draws in (1, 400), (5, 200), (20, 100), (100, 20), (1000, 4):
        report(f"LFW, {size}", LFW, "--enrolled", size, "--draws", draws)


def basic():
    with tempfile.TemporaryDirectory() as models:
        (Path(models) / "models.ini").write_text("[yunet]\nfile=\n[recogniser]\nfile=\n")
        report("LFW, 20, the basic set", LFW, "--enrolled", 20, "--draws", 100, "--model-dir",
               models, with_peer=False)


def poor():
    report("LFW, 20", LFW, "--enrolled", 20, "--draws", 30, "--min-face-size", 16, "--degrade",
           "shrunk-12,shrunk-20,shrunk-32,blurred-20,grey,dark,noisy", with_peer=False)


def main(chosen):
    if not DATA.exists():
        print("SKIP accuracy: there is no face data (set FACEIDENT_DATA)")
        sys.exit(SKIPPED_STATUS)
    for section in london, orl, masks, pointing, lfw, basic, poor:
        if not chosen or section.__name__ in chosen:
            section()
    figures.finish()


if __name__ == "__main__":
    main(sys.argv[1:])
