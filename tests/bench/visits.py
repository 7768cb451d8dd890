"""Names and stranger alerts over all the footage and its degraded copies, for docs/accuracy.md.

Each clip is scanned with its person enrolled, and again with everyone else.
"""

import multiprocessing.pool
import sys
import tempfile
from pathlib import Path

import figures
import footage
from support import DATA, SKIPPED_STATUS

COPIES = {
    "as they are": ["null"],
    "CRF 42": ["null", "-crf", 42],
    "blurred": ["gblur=sigma=2.5"],
    "smeared": ["avgblur=sizeX=7:sizeY=1"],
    "at night": [footage.NIGHT],
    "interlaced": [footage.INTERLACED, "-flags", "+ildct+ilme", "-crf", 12],
    "5 frames a second": ["fps=5"],
    "upside down": ["hflip,vflip"],
    "on their side": ["transpose=clock"],
}
PAIR = footage.SCENES / "head-pose-face-detection-female-and-male.gif"
WOMAN, MAN = (footage.SCENES / f"head-pose-face-detection-{who}.gif" for who in ("female", "male"))


def list_clips():
    """{clip: who is in it}"""
    return {**{clip: {clip.parent.name} for clip in sorted(footage.SIGNERS.glob("*/*.mkv"))},
            WOMAN: {"woman"}, MAN: {"man"}, PAIR: {"woman", "man"}}


def make_gallery(folder, left_out):
    for name, clip in {**footage.first_clips(), "woman": WOMAN, "man": MAN}.items():
        if name not in left_out:
            footage.enrol_frame(folder, name, clip)
    return folder


def share(visits, holds):
    return sum(map(holds, visits)) / len(visits)


def measure(scratch, title, copying):
    def scan_twice(clip, people):
        copy = footage.alter(clip, scratch / f"{clip.stem}.mkv", *copying)
        own, others = (footage.scan(scratch / "-".join(["without", *sorted(left_out)]), copy)
                       for left_out in ((), people))
        figures.require(all(visit.name in {None, *people} for visit in own)
                        and not any(visit.name for visit in others),
                        f"{title}: a wrong name in {clip.name}")
        return own, others

    if "crop" in copying[0]:
        clips = {clip: who for clip, who in list_clips().items() if clip.suffix == ".mkv"}
    else:
        clips = list_clips()
    with multiprocessing.pool.ThreadPool() as pool:
        own, others = (sum(visits, []) for visits in zip(*pool.starmap(scan_twice, clips.items())))

    alerted = share(others, lambda visit: visit.times.get("stranger", 1e9)
                    <= visit.times["appeared"] + 1)
    figures.require(alerted >= 0.9 or copying != ["null"], "too few strangers raise `stranger`")
    figures.report("accuracy.md", [title], [
        f"{len(own)} of {sum(map(len, clips.values()))}",
        f"{share(own, lambda visit: bool(visit.name)):.0%}",
        str(sum("stranger" in visit.times for visit in own)), f"{alerted:.0%}"], rising=[0, 1])
    return own


def main(chosen):
    if not DATA.exists():
        print("SKIP visits: there is no face data (set FACEIDENT_DATA)")
        sys.exit(SKIPPED_STATUS)
    with tempfile.TemporaryDirectory() as scratch:
        for left_out in {(), *(tuple(sorted(people)) for people in list_clips().values())}:
            make_gallery(Path(scratch) / "-".join(["without", *left_out]), left_out)
        visits = [visit for title, copying in COPIES.items() if not chosen or title in chosen
                  for visit in measure(Path(scratch), title, copying)]
    figures.require(share(visits, lambda visit: "stranger" in visit.times) < 0.01,
                    "too many enrolled people raise `stranger`")
    figures.finish()


if __name__ == "__main__":
    main(sys.argv[1:])
