"""The CPU time of `faceident index` over that of only decoding, for 720p H.264 at 30 frames a
second. Both are whole processes, and each figure is the least of two runs."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import footage
import support
from videos import ffmpeg

RUNS = 2


def cpu_seconds(*words):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    subprocess.run(words, check=True, capture_output=True)
    return spent() - before


def main(folder):
    (folder / "list").write_text(
        "".join(f"file '{clip}'\n" for clip in sorted(footage.SIGNERS.glob("*/*.mkv"))))
    signers = ["-f", "concat", "-safe", 0, "-i", "list", "-vf", "scale=960:720,pad=1280:720:160:0"]
    room = ["-t", 40, "-i", support.DATA / "video/room.mp4", "-vf", "scale=1280:720"]
    camera = ["-bf", 0, "-b:v", "3M"]
    for i, (work, words) in enumerate({
        "a face throughout, with B-frames": signers,
        "a face throughout, 3 Mbit/s without B-frames": signers + camera,
        "movement and no face, with B-frames": room,
    }.items()):
        video = folder / f"{i}.mp4"
        ffmpeg(folder, *words, "-an", "-r", 30, "-c:v", "libx264", "-preset", "veryfast", video)
        decoding, indexing = map(min, zip(*(
            (cpu_seconds("gst-launch-1.0", "filesrc", f"location={video}", "!", "decodebin", "!",
                         "fakesink"),
             cpu_seconds("faceident", "index", folder / f"{i}-{run}.db", video))
            for run in range(RUNS))))
        print(f"{work}: {indexing:.2f} s over {decoding:.2f} s is {indexing / decoding:.2f}",
              flush=True)


if __name__ == "__main__":
    if not footage.SIGNERS.exists():
        sys.exit(support.SKIPPED_STATUS)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
