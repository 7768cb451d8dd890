"""Runs each example, with stand-ins for cameras and the screen."""

import json
import os
import select
import signal
import subprocess
import time
import unittest
from pathlib import Path

import cameras
import support
import videos
from videos import NAME, PORTRAIT

EXAMPLES = support.SOURCES / "examples"
BUILD = Path(os.environ["FACEIDENT_BUILD_DIR"])
WEBCAM = f"{PORTRAIT} ! imagefreeze num-buffers=15"
SCREEN = "faceidentlog mode=frames location=shown.jsonl ! fakesink"
PATIENCE_S = 120


class TestCase(videos.TestCase):
    def talk_to(self, *words, **options):
        return self.start(*words, stdout=subprocess.PIPE, bufsize=0, **options)

    def read_until(self, stream, text, without=None):
        """Returns the next line that has the text. No line up to it may have `without`."""
        deadline = time.monotonic() + PATIENCE_S
        while select.select([stream], [], [], max(deadline - time.monotonic(), 0))[0]:
            line = stream.readline().decode()
            self.assertTrue(line, f"the output ended without {text}")
            self.assertFalse(without and without in line, line)
            if text in line:
                return line
        self.fail(f"waited in vain for {text}")

    def next_event(self, process, kind):
        return json.loads(self.read_until(process.stdout, f'"event":"{kind}"'))

    def start_camera(self, *login):
        return cameras.start(self, "Hopper", login=login)


class LaunchLines(TestCase):
    def run_script(self, name, *words):
        script = (EXAMPLES / name).read_text().replace("v4l2src", WEBCAM)
        return self.run_program("sh", "-c", script.replace("autovideosink", SCREEN), name, *words)

    def names_shown(self):
        frames = support.json_lines((self.scratch / "shown.jsonl").read_text(encoding="utf-8"))
        return [face["name"] for face in frames[-1]["faces"]]

    def test_file(self):
        self.launch(f"{WEBCAM} ! jpegenc ! matroskamux ! filesink location=clip")
        (self.scratch / "clip").rename(self.scratch / "my clip.mkv")
        events = support.json_lines(self.run_script("file.sh", "people", "my clip.mkv").stdout)
        self.assertEqual([event["event"] for event in events], ["appeared", "identified", "left"])
        self.assertEqual(self.names_shown(), [NAME])

    def test_webcam(self):
        self.run_script("webcam.sh", "people")
        self.assertEqual(self.names_shown(), [NAME])

    def test_rtsp(self):
        viewer = self.talk_to(EXAMPLES / "rtsp.sh", "people", self.start_camera().uri)
        self.assertEqual(self.next_event(viewer, "identified")["face"]["name"], NAME)
        viewer.send_signal(signal.SIGINT)
        self.next_event(viewer, "left")
        viewer.wait(PATIENCE_S)
        self.assertEqual(len(list(self.scratch.glob("seen/*.jpg"))), 1)

    def test_redaction_hides_strangers_only(self):
        def contrast_of_face(gallery):
            self.run_script("redact.sh", gallery, "out.mkv")
            *_, last = videos.frames(self.scratch / "out.mkv",
                                     "videoconvert ! video/x-raw,format=GRAY8")
            row_of_eyes = last.get_buffer().extract_dup(62 * 160 + 60, 45)
            return max(row_of_eyes) - min(row_of_eyes)

        (self.scratch / "nobody").mkdir()
        self.assertGreater(contrast_of_face("people"), 50)
        self.assertLess(contrast_of_face("nobody"), 5)


class Applications(TestCase):
    def check_greeter(self, *program):
        greeter = self.talk_to(*program, "new people.db", self.start_camera().uri,
                               stdin=subprocess.PIPE)
        self.assertRegex(self.read_until(greeter.stdout, "In view: un"), "unknown|uncertain")
        greeter.stdin.write(f"{NAME}\n".encode())
        self.read_until(greeter.stdout, f"In view: {NAME}\n")
        greeter.stdin.close()
        greeter.stdin = None
        self.assertEqual(greeter.wait(PATIENCE_S), 0)

    def test_greeter_in_c_enrols_while_playing(self):
        self.check_greeter(BUILD / "examples" / "greeter")

    def test_greeter_in_python_enrols_while_playing(self):
        # With nothing on its PATH, it could not start the command.
        self.check_greeter("env", f"PATH={self.scratch}", EXAMPLES / "greeter.py")

    def test_programs_of_the_first_release_still_run(self):
        for program in (BUILD / "tests/library/greeter-0.1.0",
                        support.SOURCES / "tests/library/0.1.0/greeter.py"):
            with self.subTest(program.name):
                self.check_greeter(program)
                (self.scratch / "new people.db").unlink()
        (self.scratch / "ada.jpg").symlink_to(support.HOPPER)
        self.assertEqual(self.run_program(BUILD / "tests/library/manual-0.1.0").stdout,
                         "Ada Lovelace\nin the pipeline: Ada Lovelace\n")


class Passwords(TestCase):
    """The launch line that the manual gives for faceidentsrc."""

    def start_line(self, uri):
        line = "faceidentsrc ! videoconvert ! faceident gallery=people ! faceidentlog ! fakesink"
        return self.talk_to("gst-launch-1.0", "-v", "-m", "--no-position", *line.split(),
                            env=os.environ | {"CAMERA": uri}, stderr=subprocess.STDOUT)

    def test_password_lets_it_in_and_is_in_no_output_or_command_line(self):
        port = self.start_camera("viewer", "hunter@2").port
        viewer = self.start_line(f"rtsp://viewer:hunter%402@127.0.0.1:{port}/stream")
        self.read_until(viewer.stdout, "Connecting to", without="hunter")
        self.read_until(viewer.stdout, "identified", without="hunter")
        self.assertNotIn(b"hunter", Path(f"/proc/{viewer.pid}/cmdline").read_bytes())
        viewer.send_signal(signal.SIGINT)
        self.assertNotIn(b"hunter", viewer.communicate(timeout=PATIENCE_S)[0])

    def test_password_is_in_no_error(self):
        guarded = f"127.0.0.1:{self.start_camera('viewer', 'another').port}"
        down = f"127.0.0.1:{self.reserve_port()}"
        for uri in (f"rtsp://viewer:hunter2@{guarded}/stream",
                    f"rtsp://viewer:hunter2@{down}/stream",
                    f"rtsp://viewer:a hunter@{down}/stream",
                    f"rtsp://{down}/user=viewer_password=hunter2",
                    f"http://viewer:hunter2@{down}/video",
                    f"http://{down}/video?user=viewer&password=hunter2",
                    f"rtps://viewer:hunter2@{down}/stream",
                    f"viewer:hunter2@{down}/stream"):
            with self.subTest(uri):
                viewer = self.start_line(uri)
                output = viewer.communicate(timeout=PATIENCE_S)[0].decode()
                self.assertNotEqual(viewer.returncode, 0)
                self.assertIn("ERROR", output)
                self.assertNotIn("hunter", output)


if __name__ == "__main__":
    unittest.main()
