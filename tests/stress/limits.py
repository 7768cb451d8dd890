"""Each limit is refused within a second, in 1 GB of address space, through each way in."""

import resource
import struct
import time
import unittest

from PIL import Image

import galleries
import support

CAP_BYTES = 1 << 30
PIPELINE = ["gst-launch-1.0", "-q"]


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))


class Limits(galleries.TestCase):
    def setUp(self):
        super().setUp()
        self.faceident("enroll", "g.db", support.HOPPER, "--name", "Grace")

    def assert_refused(self, reason, *words):
        """The best of a few tries, since the machine may have other work."""
        label = " ".join(ascii(str(word))[1:-1][:40] for word in words)
        with self.subTest(label):
            for _ in range(5):
                start = time.monotonic()
                done = self.run_program(*words, status=1, preexec_fn=cap_memory)
                seconds = time.monotonic() - start
                if seconds < 1:
                    break
            print(f"{seconds:.2f} s  {label}")
            self.assertRegex(done.stdout + done.stderr, reason)
            self.assertLess(seconds, 1)

    def test_frames(self):
        for width, height in (8196, 16), (16, 8196), (8196, 8196), (16000, 16000):
            self.assert_refused(
                "limit of 8192", *PIPELINE, "fakesrc", "num-buffers=1", "sizetype=fixed",
                f"sizemax={width * height}", "!",
                f"video/x-raw,width={width},height={height},format=GRAY8,framerate=1/1", "!",
                "faceident", "gallery=g.db", "!", "fakesink")

    def test_videos(self):
        self.run_program("ffmpeg", "-f", "lavfi", "-i", "color=size=8208x8208", "-frames", "1",
                         "-c:v", "mjpeg", "huge.mkv")
        self.assert_refused("limit of 8192", "faceident", "scan", "g.db", "huge.mkv")
        self.assert_refused("limit of 8192", "faceident", "enroll", "g.db", "huge.mkv",
                            "--name", "Ada")

    def claim_size(self, kind, small, large):
        """A small photo whose header says that it is large."""
        path = self.save(f"huge/{kind}.{kind.lower()}", Image.new("RGB", (200, 200)), kind)
        self.assertIn(small, path.read_bytes())
        path.write_bytes(path.read_bytes().replace(small, large))

    def test_photos(self):
        for kind, layout in ("JPEG", ">HH"), ("GIF", "<HH"), ("BMP", "<II"), ("WEBP", "<HH"):
            self.claim_size(kind, struct.pack(layout, 200, 200), struct.pack(layout, 16000, 16000))
        self.claim_size("TIFF", struct.pack("<IH", 1, 200), struct.pack("<IH", 1, 16000))
        self.claim_size("PPM", b"200 200", b"16000 16000")
        (self.scratch / "huge/PNG.png").write_bytes(support.blank_png(16000))

        reason = "limit of 250 megapixels"
        for photo in sorted((self.scratch / "huge").iterdir()):
            self.assert_refused(reason, "faceident", "identify", "g.db", f"huge/{photo.name}")
        self.assert_refused(reason, "faceident", "enroll", "g.db", "huge")
        self.assert_refused(reason, "faceident", "explain", "g.db", "huge/PNG.png",
                            "--output", "x.png")
        self.assert_refused(reason, *PIPELINE, "videotestsrc", "num-buffers=1", "!", "faceident",
                            "gallery=huge", "!", "fakesink")

    def test_names(self):
        # Putting accents in Unicode's order takes time that grows with the square of their number.
        accents = "a" + "\u0301" * 30000 + "\u0316" * 30000
        for name, reason in (("a" * 257, "limit of 256"), (accents, "limit of 256"),
                             ("a\x1bb", "control character"), ("a\nb", "control character")):
            self.assert_refused(reason, "faceident", "enroll", "g.db", support.HOPPER,
                                "--name", name)
            self.assert_refused(reason, "faceident", "rename", "g.db", "Grace", name)
        self.assertEqual(list(self.photos_by_name()), ["Grace"])

    def test_faces_past_the_limit_are_reported_unmatched(self):
        face = galleries.face(0).resize((140, 140))
        crowd = Image.new("RGB", (20 * face.width, 15 * face.height))
        for i in range(300):
            crowd.paste(face, (i % 20 * face.width, i // 20 * face.height))
        self.save("crowd.jpg", crowd)
        faces = self.lines("identify", "g.db", "crowd.jpg", "--min-face-size", "32",
                           preexec_fn=cap_memory)[0]["faces"]
        self.assertEqual(len(faces), 300)
        self.assertEqual([face["status"] for face in faces if face["score"] is None],
                         ["uncertain"] * (300 - 256))


if __name__ == "__main__":
    unittest.main()
