"""Prints the tables of docs/accuracy.md: the default matcher beside dlib, on the same photos.

Words on the command line choose sections. Each half of London is measured with a model trained on
the other, which is made once and kept in the build folder.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support import DATA, json_lines

BUILD = Path(os.environ["FACEIDENT_BUILD_DIR"])
WORK = BUILD / "accuracy"
PEER = Path(os.environ.get("FACEIDENT_PEER_PYTHON", BUILD / "peers/bin/python"))
SINGLE = "sunglasses,scarf,hand,mask"
LFW = DATA / "lfw/test"


def output_of(*words):
    return json_lines(subprocess.run([str(word) for word in words], check=True, text=True,
                                     stdout=subprocess.PIPE).stdout)


def report(title, gallery, *options, probes=None, rates="0.01", with_peer=True):
    with tempfile.TemporaryDirectory() as saved:
        with_peer = with_peer and PEER.exists()
        rows = output_of("faceident", "evaluate", "--gallery", gallery, "--probes",
                         probes or gallery, "--photos", 1, "--false-alarm-rate", rates, "--json",
                         *options, *(["--save", saved] if with_peer else []))
        peer = output_of(PEER, Path(__file__).with_name("dlib_trials.py"), saved, 0.01,
                         WORK / "dlib.cache") if with_peer else []

    for row in rows:
        condition = "+".join(word for word in (row["occlusion"], row["degradation"])
                             if word != "none") or "none"
        theirs = [f"{one['named']:.1%}" for one in peer
                  if one["condition"] == condition and row["false_alarm_rate"] == 0.01]
        print(f"| {title} | {row['matcher'].split(':')[0]} | {condition} "
              f"| {row['false_alarm_rate']:g} | {row['named']:.1%} | {''.join(theirs)} "
              f"| {row['rank1']:.1%} | {row['wrong']:.2%} | {row['strangers_named']:.2%} "
              f"({row['strangers_named_low']:.2%} to {row['strangers_named_high']:.2%}) "
              f"| {row['strangers_named_p95']:.1%} |", flush=True)


def gather(folder, people):
    folder.mkdir(exist_ok=True)
    for person in people:
        if not (folder / person.name).exists():
            (folder / person.name).symlink_to(person.resolve())
    return folder


def london():
    people = sorted((DATA / "london").iterdir())
    halves = {name: gather(WORK / name, people[i::2]) for i, name in enumerate("AB")}

    for measured, taught in "AB", "BA":
        model = WORK / f"{taught}.model"
        if not model.exists():
            subprocess.run([BUILD / "models/trainer/train-parts", halves[taught], DATA / "lfw/fit",
                            model], check=True)

        options = "--first-photos", "--matcher", f"fused:model={model},parts:model={model}"
        report(f"London {measured}, 25", halves[measured], *options, "--enrolled", 25,
               "--draws", 40, "--occlusion", f"none,{SINGLE},combined")
        report(f"London {measured}, 5, in the enrolled photo's occluder", halves[measured],
               *options, "--enrolled", 5, "--draws", 100, "--occlusion", f"{SINGLE},hat,glasses",
               "--cover-enrolled", with_peer=False)


def orl():
    report("ORL, 20", DATA / "orl", "--enrolled", 20, "--draws", 40,
           "--occlusion", f"none,{SINGLE}")
    for size in 1, 5:
        report(f"ORL, {size}", DATA / "orl", "--enrolled", size, "--draws", 200,
               "--occlusion", "none,sunglasses,mask", with_peer=False)


def lfw():
    for size, draws in (1, 400), (5, 200), (20, 100), (100, 20), (1000, 4):
        report(f"LFW, {size}", LFW, "--enrolled", size, "--draws", draws, rates="0.1,0.01,0.001")


def masks():
    report("MFR2, 12 filled to 100", DATA / "mfr2/bare", "--enrolled", 12, "--draws", 60,
           "--fill", LFW, "--fill-to", 100, probes=DATA / "mfr2/masked")
    report("MFR2, 5, enrolled in masks", DATA / "mfr2/masked", "--enrolled", 5, "--draws", 200,
           with_peer=False)


def poor():
    report("LFW, 20", LFW, "--enrolled", 20, "--draws", 30, "--min-face-size", 16, "--degrade",
           "shrunk-12,shrunk-20,shrunk-32,blurred-20,grey,dark,noisy", with_peer=False)


def main(chosen):
    if not DATA.exists():
        print("SKIP accuracy: there is no face data (set FACEIDENT_DATA)")
        return
    if not PEER.exists():
        print(f"SKIP dlib: there is no {PEER} (set FACEIDENT_PEER_PYTHON)")
    WORK.mkdir(exist_ok=True)
    print("| people enrolled | matcher | condition | rate | named | dlib | rank-1 | wrong name "
          "| strangers named (95% interval) | in the 95th percentile of draws |")
    print("|---" * 10 + "|")
    for section in london, orl, masks, lfw, poor:
        if not chosen or section.__name__ in chosen:
            section()


if __name__ == "__main__":
    main(sys.argv[1:])
