#!/usr/bin/python3
"""Says who is in view, from each frame's metadata. Type a name and press Enter to enrol the face in
view while the video plays on; Ctrl-D quits.

Usage: greeter.py people.db v4l2:///dev/video0
"""

import sys
import threading

import gi

gi.require_versions({"FaceIdent": "0", "Gst": "1.0"})
from gi.repository import FaceIdent, GLib, Gst  # noqa: E402

PIPELINE = ("uridecodebin name=source ! videoconvert ! videoflip video-direction=auto ! "
            "faceident name=faces ! fakesink name=sink sync=true signal-handoffs=true")


class Greeter:
    def __init__(self, gallery: str, uri: str) -> None:
        self.gallery = FaceIdent.Gallery.open(gallery, FaceIdent.OpenMode.CREATE, None)
        self.in_view = ""
        self.pipeline = Gst.parse_launch(PIPELINE)
        # Set as properties, since a description would take their spaces and quotes for syntax.
        self.pipeline.get_by_name("faces").props.gallery = gallery
        self.pipeline.get_by_name("source").props.uri = uri
        self.sink = self.pipeline.get_by_name("sink")
        self.sink.connect("handoff", self.on_frame)

    def on_frame(self, sink: Gst.Element, buffer: Gst.Buffer, pad: Gst.Pad) -> None:
        names = [face.name or FaceIdent.status_name(face.status)
                 for face in FaceIdent.Result.from_buffer(buffer).get_faces()]
        in_view = ", ".join(names) or "nobody"
        if in_view != self.in_view:
            print("In view:", in_view, flush=True)
        self.in_view = in_view

    def enroll(self, name: str) -> None:
        """The element follows the gallery's file, so it needs no word of the change."""
        sample = self.sink.props.last_sample
        if not sample:
            print("There is no picture yet.", file=sys.stderr)
            return
        try:
            self.gallery.enroll_image(FaceIdent.Image.new_from_sample(sample), "greeter",
                                      FaceIdent.EnrollParams.new(name))
        except GLib.Error as refusal:
            print(refusal.message, file=sys.stderr)

    def read_names(self) -> None:
        for line in open(0, "rb", buffering=0, closefd=False):
            self.enroll(line.decode(errors="replace").strip())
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
    try:
        Greeter(sys.argv[1], sys.argv[2]).play()
    except GLib.Error as error:
        sys.exit(error.message)
