#!/usr/bin/python3
"""Says who is in view, from each frame's metadata. Type a name and press Enter to enrol the face in
view while the video plays on; Ctrl-D quits.

Usage: greeter.py people.db v4l2:///dev/video0
"""

import os
import subprocess
import sys
import tempfile
import threading

import gi

gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
from gi.repository import Gst, GstVideo  # noqa: E402

PIPELINE = ("uridecodebin name=source ! videoconvert ! videoflip video-direction=auto ! "
            "faceident name=faces ! fakesink name=sink sync=true signal-handoffs=true")


def read_faces(buffer: Gst.Buffer) -> list[Gst.Structure]:
    # Each face points into the array, and the array into the structure. So hold both in variables,
    # and copy the faces that are to outlive them.
    structure = buffer.get_custom_meta("GstFaceIdentMeta").get_structure()
    faces = structure.get_value("faces")
    return [face.copy() for face in faces]


class Greeter:
    def __init__(self, gallery: str, uri: str) -> None:
        self.gallery = gallery
        self.in_view = ""
        self.pipeline = Gst.parse_launch(PIPELINE)
        # Set as properties, since a description would take their spaces and quotes for syntax.
        self.pipeline.get_by_name("faces").props.gallery = gallery
        self.pipeline.get_by_name("source").props.uri = uri
        self.sink = self.pipeline.get_by_name("sink")
        self.sink.connect("handoff", self.on_frame)

    def on_frame(self, sink: Gst.Element, buffer: Gst.Buffer, pad: Gst.Pad) -> None:
        in_view = ", ".join(face.get_string("name") or face.get_string("status")
                            for face in read_faces(buffer)) or "nobody"
        if in_view != self.in_view:
            print("In view:", in_view, flush=True)
        self.in_view = in_view

    def enroll(self, name: str) -> None:
        """The element follows the gallery's file, so it needs no word of the change."""
        sample = self.sink.props.last_sample
        if not sample:
            print("There is no picture yet.", file=sys.stderr)
            return
        png = GstVideo.video_convert_sample(
            sample, Gst.Caps.from_string("image/png,pixel-aspect-ratio=1/1"), Gst.CLOCK_TIME_NONE)
        picture = png.get_buffer()
        with tempfile.NamedTemporaryFile(suffix=".png") as photo:
            photo.write(picture.extract_dup(0, picture.get_size()))
            photo.flush()
            subprocess.run(["faceident", "enroll", f"--name={name}", "--", self.gallery,
                            photo.name], stdout=subprocess.DEVNULL)

    def read_names(self) -> None:
        for line in open(0, "rb", buffering=0, closefd=False):
            self.enroll(os.fsdecode(line).strip())
        self.pipeline.post_message(Gst.Message.new_eos(self.pipeline))

    def play(self) -> None:
        self.pipeline.set_state(Gst.State.PLAYING)
        threading.Thread(target=self.read_names, daemon=True).start()
        ending = Gst.MessageType.EOS | Gst.MessageType.ERROR
        # In short waits, so that Ctrl-C is heard.
        while not (message := self.pipeline.get_bus().timed_pop_filtered(Gst.SECOND // 5, ending)):
            pass
        self.pipeline.set_state(Gst.State.NULL)
        if message.type == Gst.MessageType.ERROR:
            sys.exit(message.parse_error()[0].message)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Gst.init(None)
    # An empty file is an empty gallery.
    os.close(os.open(sys.argv[1], os.O_CREAT, 0o600))
    Greeter(sys.argv[1], sys.argv[2]).play()
