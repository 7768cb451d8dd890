"""Redacts frames, which are RGB arrays, and measures what is left showing."""

import atexit
import csv
import functools
import subprocess

from PIL import Image

import support
from peers import numpy
from videos import Gst, ffmpeg, streams

COVER = 0x40
COVERED_SHARE = 0.8
CODING_ERROR = 6  # In the levels of a flat cover, once it is encoded.
WIDER = support.DATA / "wider"
NIGHT = "format=gray,lutyuv=y=val*0.35,noise=alls=25:allf=t"


def decode(clip, filters="null"):
    """Returns an array of all the frames."""
    data = ffmpeg(".", "-i", clip, "-an", "-fps_mode", "passthrough", "-vf", filters,
                  "-c:v", "ppm", "-pix_fmt", "rgb24", "-f", "image2pipe", "-").stdout
    width, height = map(int, data[:20].split()[1:3])
    size = height * width * 3
    frames = numpy.frombuffer(data, "u1").reshape(-1, len(f"P6 {width} {height} 255 ") + size)
    return frames[:, -size:].reshape(-1, height, width, 3)


def rate_of(clip):
    frames, seconds = map(int, streams(clip)[0]["r_frame_rate"].split("/"))
    return round(frames / seconds)


def encode(frames, path, rate=30):
    """Without loss, but for that of 4:2:0."""
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-r",
                    str(rate), "-s", "{1}x{0}".format(*frames[0].shape), "-i", "-", "-c:v",
                    "libx264", "-preset", "ultrafast", "-qp", "0", "-pix_fmt", "yuv420p", path],
                   input=numpy.asarray(frames).tobytes(), check=True)
    return path


@functools.cache
def keep_models_loaded():
    element = Gst.ElementFactory.make("faceident")
    element.set_state(Gst.State.PAUSED)
    atexit.register(element.set_state, Gst.State.NULL)


def play(frames, elements="faceident ! faceidentredact", rate=30, caps=""):
    """Returns the frames that come out of the elements, and the faces in each, as dicts."""
    keep_models_loaded()
    height, width, _ = frames[0].shape
    pipeline = Gst.parse_launch(
        f"appsrc name=in format=time caps=video/x-raw,format=RGBx,width={width},height={height},"
        f"framerate={rate}/1{caps} ! {elements} ! appsink name=out sync=0")
    source, sink = pipeline.get_by_name("in"), pipeline.get_by_name("out")
    pipeline.set_state(Gst.State.PLAYING)
    for index, frame in enumerate(frames):
        buffer = Gst.Buffer.new_wrapped(Image.fromarray(frame).tobytes("raw", "RGBX"))
        buffer.pts = index * Gst.SECOND // rate
        source.emit("push-buffer", buffer)
    source.emit("end-of-stream")

    output, faces = [], []
    for _ in frames:
        buffer = sink.emit("try-pull-sample", 120 * Gst.SECOND).get_buffer()
        pixels = numpy.frombuffer(buffer.extract_dup(0, buffer.get_size()), "u1")
        output.append(pixels.reshape(height, width, 4)[:, :, :3])
        meta = buffer.get_custom_meta("GstFaceIdentMeta").get_structure()
        listed = meta.get_value("faces")
        faces.append([{key: face[key] for key in face.keys() if key != "candidates"}
                      for face in listed])
    pipeline.set_state(Gst.State.NULL)
    return output, faces


def box_of(face):
    return [face[key] for key in "xywh"]


def signer_boxes(frames):
    """Model-labelled, from clean footage: the highest face of each frame."""
    return [box_of(min(faces, key=lambda face: face["y"]))
            for faces in play(frames, "faceident")[1]]


def covered_share(frame, box, colour=COVER, error=0):
    """Of the part of the box that is in the frame."""
    x, y, w, h = box
    pixels = frame[max(y, 0):max(y + h, 0), max(x, 0):max(x + w, 0)].astype("i2")
    return (abs(pixels - colour) <= error).all(axis=2).mean() if pixels.size else 1


def showing(frames, boxes, **options):
    """The indices of the frames in which a face, with one box for each, is not covered."""
    return [index for index, (frame, box) in enumerate(zip(frames, boxes, strict=True))
            if covered_share(frame, box, **options) < COVERED_SHARE]


def load_photo(path):
    return numpy.asarray(Image.open(path).convert("RGB"))


def plain_faces():
    """{each photo of WIDER FACE: the boxes of its plainly visible faces}"""
    boxes = {}
    with open(WIDER / "boxes.csv") as table:
        for row in csv.DictReader(table):
            boxes.setdefault(WIDER / row["file"], []).extend(
                [list(map(int, box_of(row)))] * int(row["plain"]))
    return dict(sorted(boxes.items()))
