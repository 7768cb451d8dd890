"""Stand-in network cameras on the loopback interface, and scenes of public-domain faces for them.

As a program it is one camera. It takes an address, a port, a clip and perhaps a name and a
password, and prints a line once it is listening. Each line of its input names another clip.
"""

import functools
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import support

FPS = 10
FRAME_START = b"\0\0\0\1\x09"

# The middles of faces in the photo of the 1927 Solvay conference.
PHYSICISTS = {"Curie": (698, 810), "Einstein": (1184, 801), "Planck": (487, 823),
              "Lorentz": (935, 819), "Langevin": (1395, 799), "Bragg": (597, 743)}

FOLDER = tempfile.TemporaryDirectory(prefix="faceident-scenes-")


@functools.cache
def solvay():
    return Image.open(support.SOLVAY).convert("RGB")


def face(who, side=192):
    if who == "Hopper":
        return Image.open(support.HOPPER).crop((70, 30, 450, 410)).resize((side, side))
    x, y = PHYSICISTS[who]
    return solvay().crop((x - 55, y - 58, x + 55, y + 52)).resize((side, side), Image.LANCZOS)


def scene(*people, size=(384, 216)):
    """A wall, with these people before it from left to right."""
    picture = Image.new("RGB", size, (110, 115, 120))
    for place, who in enumerate(people):
        picture.paste(face(who), (192 * place, 12))
    return picture


@functools.cache
def photo(*people):
    path = Path(FOLDER.name, "-".join(["of", *people]) + ".jpg")
    scene(*people).save(path, quality=95)
    return path


def encode(pictures, path, *options):
    """Writes a second of video of each picture, in the container that the path's ending names."""
    width, height = pictures[0].size
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s",
                    f"{width}x{height}", "-r", "1", "-i", "-", "-vf", f"fps={FPS},format=yuv420p",
                    "-c:v", "libx264", "-preset", "ultrafast", "-x264-params",
                    f"aud=1:keyint={FPS}", *options, path],
                   input=b"".join(picture.tobytes() for picture in pictures), check=True)
    return path


@functools.cache
def clip(*people):
    """Encoded once, so that a camera costs next to nothing."""
    return encode([scene(*people)], photo(*people).with_suffix(".h264"))


class Camera:
    def __init__(self, port, first_clip, *login, host="127.0.0.1"):
        self.port = port
        self.uri = f"rtsp://{host}:{port}/stream"
        self.process = subprocess.Popen(
            [sys.executable, __file__, host, str(port), first_clip, *login],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        if not self.process.stdout.readline():
            raise OSError(f"no camera could be started on port {port}")

    def show(self, *people):
        print(clip(*people), file=self.process.stdin, flush=True)

    def kill(self):
        if self.process.returncode is None:
            self.process.kill()
            self.process.communicate()


def start(test, *people, port=None, login=()):
    """Starts a camera that shows these people, until the end of the test."""
    camera = Camera(port or test.reserve_port(), clip(*people), *login)
    test.addCleanup(camera.kill)
    return camera


def serve(host, port, first_clip, *login):
    import gi
    gi.require_version("Gst", "1.0")
    gi.require_version("GstRtspServer", "1.0")
    from gi.repository import GLib, Gst, GstRtspServer

    def load(path):
        return [FRAME_START + frame for frame in Path(path).read_bytes().split(FRAME_START)[1:]]

    def on_line(*unused):
        line = sys.stdin.readline()
        if not line:
            loop.quit()
            return False
        nonlocal frames
        frames = load(line.rstrip("\n"))
        return True

    def play(media_factory, media):
        """A clip starts with a key frame, so the next can follow at any time."""
        source, numbers = media.get_element().get_by_name("in"), itertools.count()
        playing, start = None, 0

        def push(*unused):
            nonlocal playing, start
            number = next(numbers)
            if playing is not frames:
                playing, start = frames, number
            buffer = Gst.Buffer.new_wrapped(playing[(number - start) % len(playing)])
            buffer.pts = buffer.dts = number * Gst.SECOND // FPS
            source.emit("push-buffer", buffer)
        source.connect("need-data", push)

    Gst.init(None)
    frames, loop = load(first_clip), GLib.MainLoop()
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch("appsrc name=in format=time max-bytes=1 caps=video/x-h264,"
                       f"stream-format=byte-stream,alignment=au,framerate={FPS}/1 "
                       "! h264parse ! rtph264pay name=pay0 config-interval=-1")
    factory.connect("media-configure", play)
    server = GstRtspServer.RTSPServer(address=host, service=port)
    if login:
        token, auth = GstRtspServer.RTSPToken(), GstRtspServer.RTSPAuth()
        token.set_string("media.factory.role", "viewer")
        auth.add_basic(GstRtspServer.RTSPAuth.make_basic(*login), token)
        server.set_auth(auth)
        permissions = GstRtspServer.RTSPPermissions()
        for right in "access", "construct":
            permissions.add_permission_for_role("viewer", f"media.factory.{right}", True)
        factory.set_permissions(permissions)
    server.get_mount_points().add_factory("/stream", factory)
    if server.attach(None):
        GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, on_line)
        print("listening", flush=True)
        loop.run()


if __name__ == "__main__":
    serve(*sys.argv[1:])
