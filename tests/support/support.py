"""What the Python tests share: the command, pictures of faces, and scratch folders."""

import json
import os
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("FACEIDENT_DATA", SOURCES.parent / "shared" / "data"))

HOPPER = Path("/usr/share/matplotlib/mpl-data/sample_data/grace_hopper.jpg")
SOLVAY = Path("/usr/share/visp-images-data/ViSP-images/Solvay"
              "/Solvay_conference_1927_Version2_2126x1463.jpg")
WEBCAM_CLIP = Path("/usr/share/forensics-samples/original-files/movie2/movie-hello.mp4")
NO_FACE = Path("/usr/share/forensics-samples/original-files/pic1/debian_logo.jpg")


def needs_data(relative):
    """Skips a test, saying so, where the face data lacks a folder."""
    def decorate(test):
        if (DATA / relative).exists():
            return test
        reason = f"the face data has no {relative} (set FACEIDENT_DATA)"
        print(f"SKIP {test.__name__}: {reason}")
        return unittest.skip(reason)(test)
    return decorate


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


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
