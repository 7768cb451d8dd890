"""A photo past the limit is refused before it is decoded, whichever library does the decoding."""

import os
import subprocess

import support

SIDE = 17000


class LargePhotos(support.TestCase):
    def identify(self, photo):
        """Returns what the command printed, and its peak memory in bytes."""
        with subprocess.Popen(["faceident", "identify", "nobody", photo], cwd=self.scratch,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
            return run.stdout.read(), os.wait4(run.pid, 0)[2].ru_maxrss * 1024

    def test_refusal_takes_no_memory_for_the_pixels(self):
        (self.scratch / "nobody").mkdir()
        _, usual = self.identify(support.HOPPER)
        (self.scratch / "a.png").write_bytes(support.blank_png(SIDE))
        output, peak = self.identify("a.png")
        self.assertIn(f"{SIDE} x {SIDE}, past the limit", output)
        self.assertLess(peak - usual, SIDE * SIDE / 4)


if __name__ == "__main__":
    support.main()
