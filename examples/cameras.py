#!/usr/bin/python3
"""Watches several cameras in one process, which holds the weights and the gallery once, and prints
their events as JSON. Each has its own pipeline, so one that fails is restarted alone.

Usage: cameras.py GALLERY door=rtsp://door/stream yard=rtsp://yard/stream ...
"""

import signal
import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

# The watchdog turns a camera that falls silent into an error.
PIPELINE = ("uridecodebin name=source ! videoconvert ! watchdog timeout=20000 ! "
            "faceident name=faces ! faceidentlog ! fakesink")
RETRY_S = 5


class Camera:
    def __init__(self, gallery: str, name: str, uri: str) -> None:
        self.gallery, self.name, self.uri = gallery, name, uri
        self.start()

    def start(self) -> None:
        self.pipeline = Gst.parse_launch(PIPELINE)
        self.pipeline.get_by_name("source").props.uri = self.uri
        self.pipeline.get_by_name("faces").set_properties(gallery=self.gallery, source_id=self.name)
        self.pipeline.get_bus().add_watch(GLib.PRIORITY_DEFAULT, self.on_message)
        self.pipeline.set_state(Gst.State.PLAYING)

    def stop(self) -> None:
        self.pipeline.set_state(Gst.State.NULL)

    def on_message(self, bus: Gst.Bus, message: Gst.Message) -> bool:
        """Returns whether to go on watching the bus."""
        if message.type == Gst.MessageType.WARNING:
            self.tell(message.parse_warning()[0].message)
        if message.type == Gst.MessageType.ERROR:
            self.tell(message.parse_error()[0].message)
        elif message.type == Gst.MessageType.EOS:
            self.tell("The stream ended.")
        else:
            return True
        self.stop()
        GLib.timeout_add_seconds(RETRY_S, self.start)
        return False

    def tell(self, text: str) -> None:
        print(f"{self.name}: {text}", file=sys.stderr)


def main() -> None:
    if len(sys.argv) < 3 or not all("=" in word for word in sys.argv[2:]):
        sys.exit(__doc__)
    Gst.init(None)
    loop = GLib.MainLoop()
    for number in signal.SIGINT, signal.SIGTERM:
        GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, number, loop.quit)
    cameras = [Camera(sys.argv[1], *word.split("=", 1)) for word in sys.argv[2:]]
    loop.run()
    for camera in cameras:
        camera.stop()


if __name__ == "__main__":
    main()
