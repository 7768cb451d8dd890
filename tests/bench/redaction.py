"""Measures redaction beside deface, and holds it to the figures of docs/redaction.md.

Further words name the parts to run: photos, video, soft, speed. With $FACEIDENT_PICTURES naming a
folder, the redacted copies are left there to be watched.
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import figures
import footage
import peers
import redacting
import support
from peers import numpy
from videos import ffmpeg, streams

PAGE = "redaction.md"
DEFACE = peers.BUILD / "tests/peers/deface"
PICTURES = os.environ.get("FACEIDENT_PICTURES")

# deface takes a quarter of a second for a large frame, so shots are short and few frames scored.
N_FRAMES, SCORED = 16, slice(5, None, 8)
WIDTH, HEIGHT, PAN_STEP = 768, 432, 6
LONDON_FACE = 115, 115, 222, 235
DEGRADATIONS = [redacting.NIGHT, "gblur=sigma=3", "noise=alls=50:allf=t", "lutyuv=y=16+val/6",
                "scale=iw/3:ih/3,scale=iw*3:ih*3:flags=neighbor"]


def run(*words, **options):
    """Runs a program on one core. Returns its seconds of CPU time, and its peak megabytes."""
    core = max(os.sched_getaffinity(0))
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen(["taskset", "-c", str(core), *map(str, words)], stdout=said,
                                   stderr=said, **options)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        said.seek(0)
        if process.returncode:
            sys.exit(said.read().decode())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def scan(clip, *options):
    copy = clip.with_name(f"{clip.stem}-faceident.mp4")
    (clip.parent / "nobody").mkdir(exist_ok=True)
    return copy, *run("faceident", "scan", clip.parent / "nobody", clip, "--redact", "all",
                      "--output", copy, *options)


def deface(clip):
    """At its defaults, and on the backend that `pip install deface` gives, but for black boxes:
    they can be measured, and hold its ovals."""
    copy = clip.with_name(f"{clip.stem}-deface.mp4")
    return copy, *run(sys.executable, "-m", "deface.deface", clip, "--output", copy, "--backend",
                      "opencv", "--replacewith", "solid",
                      env={**os.environ, "PYTHONPATH": f"{DEFACE}:{DEFACE.parent}/packages"})


def measure_photos(scratch):
    covered, untouched = [], []
    for path, boxes in redacting.plain_faces().items():
        photo = redacting.load_photo(path)
        (copy,), _ = redacting.play([photo])
        covered += [redacting.covered_share(copy, box) >= redacting.COVERED_SHARE for box in boxes]
        untouched.append((copy == photo).all(axis=2).mean())
    shares = numpy.mean(covered), numpy.mean(untouched)
    figures.report(PAGE, ["photos of crowds"], [f"{share:.1%}" for share in shares], rising=[0, 1])
    figures.require(shares[0] >= 0.98 and shares[1] >= 0.84, "photos: under 98% or 84%")


def pan_photos(first, step):
    """Yields for some of the photos the frames of a pan across it, and for each frame the boxes of
    the plain faces that are at least half in it."""
    for path, faces in [one for one in redacting.plain_faces().items() if one[1]][first::step]:
        photo = redacting.load_photo(path)
        _, y, _, h = faces[0]
        top = min(max(y + (h - HEIGHT) // 2, 0), len(photo) - HEIGHT)
        lefts = range(80, 80 + N_FRAMES * PAN_STEP, PAN_STEP)
        if top >= 0:
            yield ([photo[top:top + HEIGHT, left:left + WIDTH] for left in lefts],
                   [[(x - left, y - top, w, h) for x, y, w, h in faces
                     if 0 <= x + w / 2 - left < WIDTH and 0 <= y + h / 2 - top < HEIGHT]
                    for left in lefts])


def signers():
    for clip in footage.first_clips().values():
        frames = redacting.decode(clip, f"trim=end_frame={N_FRAMES},scale={WIDTH}:-1,"
                                  f"crop={WIDTH}:{HEIGHT}:0:0")
        yield frames, [[box] for box in redacting.signer_boxes(frames)]


def spoil(shots, scratch):
    for (frames, boxes), filters in zip(shots, itertools.cycle(DEGRADATIONS)):
        yield redacting.decode(redacting.encode(frames, scratch / "shot.mkv"), filters), boxes


def count_showing(frames, boxes, **options):
    return sum(int(redacting.covered_share(frame, box, **options) < redacting.COVERED_SHARE)
               for frame, faces in zip(frames, boxes, strict=True) for box in faces)


def measure_shots(name, shots, scratch):
    """Joins the shots by cuts. deface takes each frame alone, so it is given those that are
    scored. Returns how many faces show after scan, and after deface."""
    frames, boxes, live = [], [], []
    for shot, faces in shots:
        frames += list(shot)
        boxes += faces[SCORED]
        live += [frame.copy() for frame in redacting.play(shot)[0][SCORED]]
    scored = f"select=eq(mod(n\\,{SCORED.step})\\,{SCORED.start})"
    ours = redacting.decode(scan(redacting.encode(frames, scratch / f"{name}.mkv"))[0], scored)
    theirs = redacting.decode(deface(redacting.encode(frames[SCORED], scratch / f"{name}.mkv"))[0])

    counts = [count_showing(ours, boxes, error=redacting.CODING_ERROR), count_showing(live, boxes),
              count_showing(theirs, boxes, colour=0, error=redacting.CODING_ERROR)]
    total = sum(map(len, boxes))
    untouched = numpy.mean([(frame == before).all(axis=2).mean()
                            for frame, before in zip(live, frames[SCORED])])
    figures.report(PAGE, [name], [*(f"{1 - count / total:.1%}" for count in counts),
                                  f"{untouched:.1%}"], rising=[0, 1, 3])
    print(f"  of {total} faces, these show: {counts}")
    return counts[0], counts[2]


def measure_video(scratch):
    clean = measure_shots("photos panned", pan_photos(0, 2), scratch)
    spoilt = measure_shots("footage degraded",
                           spoil(itertools.chain(signers(), pan_photos(1, 6)), scratch), scratch)
    ours, theirs = map(sum, zip(clean, spoilt))
    figures.require(ours < theirs / 2, f"video: {ours} faces show, and {theirs} after deface")


def measure_soft(scratch):
    """One crop holds the face in all these photos. Hair and clothes beyond a cover are not hidden,
    and so are left out."""
    people = sorted((support.DATA / "london").iterdir())
    for person, pose in itertools.product(people, ["neutral", "smiling"]):
        photo = numpy.asarray(Image.open(person / f"{pose}.jpg").convert("RGB").reduce(2))
        (copy,), _ = redacting.play([photo], "faceident ! faceidentredact style=soft")
        for folder, picture in (f"bare-{pose}", photo), (f"soft-{pose}", copy):
            (scratch / folder / person.name).mkdir(parents=True)
            Image.fromarray(picture).crop(LONDON_FACE).save(
                scratch / folder / person.name / "1.png")

    for gallery, probes in ("bare", "bare"), ("bare", "soft"), ("soft", "soft"):
        rows = support.json_lines(subprocess.run(
            ["faceident", "evaluate", "--gallery", f"{gallery}-neutral", "--probes",
             f"{probes}-smiling", "--aligned", "--matcher", "fused,parts,union,dsf", "--train",
             support.DATA / "orl", "--json"],
            cwd=scratch, check=True, stdout=subprocess.PIPE, text=True).stdout)
        ranks = [row["rank1"] for row in rows]
        figures.report(PAGE, [gallery, probes], [f"{rank:.0%}" for rank in ranks], rising=[])
        figures.require(all(row["probes"] == row["enrolled"] == len(people) for row in rows),
                        f"{gallery}, {probes}: some photos were not matched")
        # By chance alone, more than four are right once in 300 runs.
        figures.require(all((rank * len(people) > 4.5) == (probes == "bare") for rank in ranks),
                        f"{gallery}, {probes}: the first ranks are {ranks}")


def measure_speed(scratch):
    """Two signers side by side, in a picture that pans."""
    first, second, *_ = footage.first_clips().values()
    for height, n_frames in (720, 60), (2160, 16):
        ffmpeg(scratch, "-i", first, "-i", second, "-filter_complex",
               f"hstack,crop=1067:480:106+100*sin(n/20):0,scale={height * 16 // 9}:{height},"
               "setsar=1", "-an", "-frames:v", n_frames, "-preset", "veryfast", f"{height}.mp4")
    ffmpeg(scratch, "-i", "720.mp4", "-vf", "split[on][back];[back]reverse[back];[on][back]concat,"
           "loop=2:120", "-fps_mode", "passthrough", "-preset", "veryfast", "long.mp4")

    def redact(clip):
        """By default the decoder has a thread, with frames of its own, for each of the cores."""
        return run(*f"gst-launch-1.0 filesrc location={clip} ! qtdemux ! h264parse ! avdec_h264 "
                   "max-threads=1 ! faceident ! faceidentredact ! fakesink".split(), cwd=scratch)

    rate = int(streams(scratch / "long.mp4")[0]["nb_frames"]) / redact("long.mp4")[0]
    share = scan(scratch / "720.mp4")[1] / deface(scratch / "720.mp4")[1]
    peaks = redact("2160.mp4")[1], scan(scratch / "2160.mp4")[2]
    print(f"720p: {rate:.0f} frames a second; scan takes {share:.0%} of deface's time; "
          f"4K: {peaks[0]:.0f} MB, and {peaks[1]:.0f} in scan")
    figures.require(rate >= 60, "720p is redacted at under 60 frames a second")
    figures.require(share < 1 / 5, "scan takes over a fifth of deface's time")
    figures.require(max(peaks) < 400, "4K takes over 400 MB")


def main():
    parts = {"photos": measure_photos, "video": measure_video, "soft": measure_soft,
             "speed": measure_speed}
    if not all((support.DATA / folder).exists() for folder in ("wider", "london", "video")):
        print("SKIP redaction: the face data lacks wider, london or video (set FACEIDENT_DATA)")
        sys.exit(support.SKIPPED_STATUS)
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
            for copy in Path(scratch).glob("*-*.mp4") if PICTURES else []:
                shutil.copy(copy, PICTURES)
    figures.finish()


if __name__ == "__main__":
    main()
