"""What the tests of pipelines share: a gallery, short clips, and a look at their frames."""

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
