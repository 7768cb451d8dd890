#!/usr/bin/python3
"""Serves 1080p25 with ten moving faces over RTSP on the loopback interface, names them on one core,
and checks that the delay does not grow: with default settings, and then with every-frame=true,
which one core cannot keep up with.

Usage: meson devenv -C build tests/elements/rtsp_delay.py [SECONDS of each, by default 300]
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import gi
from PIL import Image

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import support  # noqa: E402

gi.require_versions({"Gst": "1.0", "GstRtspServer": "1.0"})
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

RATE = 25
LOOP_FRAMES = 100
ALLOWED_GROWTH_S = 0.2
ALLOWED_DELAY_S = 1.5
# The centres of ten faces in the Solvay photo.
FACES = [(276, 812), (487, 822), (699, 809), (933, 820), (1186, 802), (1393, 800), (1541, 795),
         (1768, 805), (1922, 828), (1051, 647)]


def make_footage(folder):
    """Returns the H.264 frames of a loop, and leaves a gallery of its faces in the folder."""
    photo = Image.open(support.SOLVAY).convert("RGB")
    heads = [photo.crop((x - 50, y - 60, x + 50, y + 55)).resize((200, 230)) for x, y in FACES]
    for number, head in enumerate(heads):
        head.save(folder / f"person {number}.png")

    pipeline = Gst.parse_launch(
        f"appsrc name=in block=1 format=time caps=video/x-raw,format=RGB,width=1920,height=1080,"
        f"framerate={RATE}/1 ! videoconvert ! video/x-raw,format=I420 ! x264enc key-int-max={RATE} "
        "speed-preset=ultrafast tune=zerolatency ! video/x-h264,stream-format=byte-stream "
        "! appsink name=out sync=0")
    pipeline.set_state(Gst.State.PLAYING)
    for index in range(LOOP_FRAMES):
        scene = Image.new("RGB", (1920, 1080), "grey")
        sway = 2 * abs(index - LOOP_FRAMES // 2)
        for number, head in enumerate(heads):
            scene.paste(head, (40 + 360 * (number % 5) + sway, 150 + 450 * (number // 5)))
        frame = Gst.Buffer.new_wrapped(scene.tobytes())
        frame.pts = index * Gst.SECOND // RATE
        pipeline.get_by_name("in").emit("push-buffer", frame)
    pipeline.get_by_name("in").emit("end-of-stream")
    samples = list(iter(lambda: pipeline.get_by_name("out").emit("pull-sample"), None))
    pipeline.set_state(Gst.State.NULL)
    return samples


def serve(samples):
    """Returns the URI of a camera that plays the loop for ever."""
    def configure(factory, media):
        source = media.get_element().get_by_name("in")
        source.props.caps = samples[0].get_caps()
        count = iter(range(sys.maxsize))

        def feed(source, length):
            index = next(count)
            frame = samples[index % len(samples)].get_buffer().copy_deep()
            frame.pts = frame.dts = index * Gst.SECOND // RATE
            source.emit("push-buffer", frame)
        source.connect("need-data", feed)

    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch("appsrc name=in format=time ! h264parse ! rtph264pay name=pay0")
    factory.connect("media-configure", configure)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
    server.get_mount_points().add_factory("/camera", factory)
    server.attach(None)
    return f"rtsp://127.0.0.1:{server.get_bound_port()}/camera"


def watch(uri, gallery, seconds, every_frame):
    """Runs in a process of its own, on one core. Returns whether the delay stayed flat."""
    pipeline = Gst.parse_launch(
        "rtspsrc name=camera latency=200 protocols=tcp ! rtph264depay ! avdec_h264 ! videoconvert "
        f"! faceident name=faces every-frame={every_frame} ! appsink name=out sync=0")
    pipeline.get_by_name("camera").props.location = uri
    pipeline.get_by_name("faces").props.gallery = gallery
    pipeline.set_state(Gst.State.PLAYING)

    delays, n_analysed, names = [], 0, set()
    while len(delays) < seconds * RATE:
        sample = pipeline.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND)
        if not sample:
            sys.exit("The stream stopped.")
        frame = sample.get_buffer()
        captured = sample.get_segment().to_running_time(Gst.Format.TIME, frame.pts)
        delays.append((pipeline.get_current_running_time() - captured) / Gst.SECOND)
        meta = frame.get_custom_meta("GstFaceIdentMeta").get_structure()
        faces = meta.get_value("faces")
        n_analysed += meta["analysed"]
        names |= {face["name"] for face in faces if face.has_field("name")}
    pipeline.set_state(Gst.State.NULL)

    # The first fifth has the start in it.
    fifth = len(delays) // 5
    early, late = statistics.median(delays[fifth:2 * fifth]), statistics.median(delays[-fifth:])
    print(f"every-frame={every_frame}: {len(delays)} frames, "
          f"{n_analysed / len(delays):.0%} analysed, {len(names)} of {len(FACES)} named; median "
          f"delay {early:.3f} s early and {late:.3f} s late, at most {max(delays[fifth:]):.3f} s")
    return late - early < ALLOWED_GROWTH_S and late < ALLOWED_DELAY_S and len(names) == len(FACES)


def main():
    seconds = sys.argv[1] if len(sys.argv) > 1 else "300"
    core = str(max(os.sched_getaffinity(0)))
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        uri = serve(make_footage(Path(folder)))
        for every_frame in "false", "true":
            viewer = subprocess.Popen(["taskset", "-c", core, sys.executable, __file__, seconds,
                                       uri, folder, every_frame])
            loop = GLib.MainLoop()
            GLib.timeout_add(100, lambda: viewer.poll() is None or loop.quit())
            loop.run()
            passed &= viewer.returncode == 0
    return passed


if __name__ == "__main__":
    Gst.init(None)
    if len(sys.argv) == 5:
        sys.exit(not watch(sys.argv[2], sys.argv[3], int(sys.argv[1]), sys.argv[4]))
    sys.exit(not main())
