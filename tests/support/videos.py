"""What the tests of pipelines share: a gallery, short clips, and a look at their frames."""

import array
import json
import re
import subprocess

import gi

import support

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init(None)

NAME = "Zoë \"G\" <b>"
# Grace Hopper's portrait as a camera's picture.
PORTRAIT = (f"filesrc location={support.HOPPER} ! jpegdec ! videoconvert ! videoscale ! "
            "video/x-raw,format=I420,width=160,height=192,pixel-aspect-ratio=1/1")


class TestCase(support.TestCase):
    """Its scratch folder has a gallery, people/, with that portrait."""

    def setUp(self):
        super().setUp()
        (self.scratch / "people").mkdir()
        (self.scratch / "people" / f"{NAME}.jpg").symlink_to(support.HOPPER)

    def launch(self, description, **options):
        return self.run_program("gst-launch-1.0", "-q", *description.split(), **options)

    def start(self, *words, **options):
        """Starts a program, which is killed at the end of the test if it is still running."""
        process = subprocess.Popen([str(word) for word in words], cwd=self.scratch, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process


def frames(path, branch="videoconvert ! video/x-raw,format=RGB"):
    """Yields each decoded sample of a file's video, or of the stream that the branch takes."""
    pipeline = Gst.parse_launch(
        f"filesrc name=file ! decodebin ! {branch} ! appsink name=out sync=0")
    pipeline.get_by_name("file").props.location = str(path)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while sample := pipeline.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND):
            yield sample
    finally:
        pipeline.set_state(Gst.State.NULL)


def ffmpeg(folder, *words):
    """Runs FFmpeg, which makes the tests' files and reads the copies as a player would."""
    return subprocess.run(["ffmpeg", "-nostdin", "-y", *map(str, words)], cwd=folder, check=True,
                          capture_output=True, timeout=600)


def streams(path):
    """What ffprobe says of each stream."""
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", path]
    return json.loads(subprocess.run(probe, check=True, capture_output=True).stdout)["streams"]


def pixels(path, x, y):
    """The time of each frame, and its RGB at a place given in eighths of the picture."""
    done = ffmpeg(path.parent, "-i", path, "-an", "-fps_mode", "passthrough", "-vf",
                  f"format=rgb24,scale=8:8:flags=area,crop=1:1:{x}:{y},showinfo",
                  "-f", "rawvideo", "-")
    times = [float(time) for time in re.findall(rb"pts_time:(\S+)", done.stderr)]
    return [(time, tuple(done.stdout[3 * i:3 * i + 3])) for i, time in enumerate(times)]


def loud_times(path, level=2000):
    """For each channel of the first sound track, the times at which it is loud."""
    rate = 4000
    n_channels = next(stream["channels"] for stream in streams(path) if "channels" in stream)
    samples = array.array("h", ffmpeg(path.parent, "-i", path, "-map", "0:a:0", "-af",
                                      f"aresample={rate}:async=1:min_hard_comp=0.005:first_pts=0",
                                      "-f", "s16le", "-").stdout)
    return [[i / rate for i, sample in enumerate(samples[channel::n_channels]) if sample > level]
            for channel in range(n_channels)]
