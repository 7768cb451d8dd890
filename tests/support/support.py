"""What the Python tests share: the command, pictures of faces, and scratch folders."""

import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

SKIPPED_STATUS = 77

SOURCES = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("FACEIDENT_DATA", SOURCES.parent / "shared" / "data"))

HOPPER = Path("/usr/share/matplotlib/mpl-data/sample_data/grace_hopper.jpg")
SOLVAY = Path("/usr/share/visp-images-data/ViSP-images/Solvay"
              "/Solvay_conference_1927_Version2_2126x1463.jpg")
WEBCAM_CLIP = Path("/usr/share/forensics-samples/original-files/movie2/movie-hello.mp4")
NO_FACE = Path("/usr/share/forensics-samples/original-files/pic1/debian_logo.jpg")


def needs_data(*relatives):
    """Skips a test, saying so, where the face data lacks one of these folders or files."""
    def decorate(test):
        missing = [relative for relative in relatives if not (DATA / relative).exists()]
        if not missing:
            return test
        reason = f"the face data has no {missing[0]} (set FACEIDENT_DATA)"
        print(f"SKIP {test.__name__}: {reason}")
        return unittest.skip(reason)(test)
    return decorate


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def blank_png(side):
    def chunk(kind, data):
        return (struct.pack(">I", len(data)) + kind + data
                + struct.pack(">I", zlib.crc32(kind + data)))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIB4x", side, side, 1))
            + chunk(b"IDAT", zlib.compress(bytes((side // 8 + 1) * side))) + chunk(b"IEND", b""))


class TestCase(unittest.TestCase):
    """Gives each test an empty folder, self.scratch, in which commands run."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="faceident-test-")
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)

    def reserve_port(self):
        """Returns a loopback port that refuses connections until a server is told to take it, and
        that the system gives to nobody else during the test."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.bind(("127.0.0.1", 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return holder.getsockname()[1]

    def run_program(self, *words, status=0, **options):
        """Runs a program, checks its exit status, and returns the finished process."""
        done = subprocess.run([str(word) for word in words], cwd=self.scratch, timeout=600,
                              capture_output=True, encoding="utf-8", errors="surrogateescape",
                              **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def faceident(self, *words, **options):
        return self.run_program("faceident", *words, **options)


def main():
    """As unittest.main(), but tells meson to count the script as skipped if all its tests were."""
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(0 if result.testsRun > len(result.skipped) else SKIPPED_STATUS)
