"""Runs each example, with stand-ins for cameras and the screen."""

import contextlib
import json
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

import support
import videos
from videos import Gst, NAME, PORTRAIT

EXAMPLES = support.SOURCES / "examples"
BUILD = Path(os.environ["FACEIDENT_BUILD_DIR"])
UNIT = EXAMPLES / "systemd" / "faceident@.service"
WEBCAM = f"{PORTRAIT} ! imagefreeze num-buffers=15"
SCREEN = "faceidentlog mode=frames location=shown.jsonl ! fakesink"
PATIENCE_S = 120


def rtsp_uri(port):
    return f"rtsp://127.0.0.1:{port}/stream"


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

    def start_camera(self, port=0, *login):
        camera = self.talk_to(sys.executable, Path(__file__).with_name("camera.py"), port, *login)
        camera.port = int(self.read_until(camera.stdout, "\n"))
        camera.uri = rtsp_uri(camera.port)
        return camera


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

    def test_cameras_share_a_process_and_a_late_one_joins(self):
        late_port = self.reserve_port()
        watcher = self.talk_to(EXAMPLES / "cameras.py", "people", f"door={self.start_camera().uri}",
                               f"back yard={rtsp_uri(late_port)}", stderr=subprocess.PIPE)
        self.read_until(watcher.stderr, "back yard: ")
        self.start_camera(late_port)
        named = set()
        while len(named) < 2:
            event = self.next_event(watcher, "identified")
            named.add((event["source"], event["face"]["name"]))
        self.assertEqual(named, {("door", NAME), ("back yard", NAME)})
        watcher.terminate()
        self.next_event(watcher, "left")
        self.assertEqual(watcher.wait(PATIENCE_S), 0)


def unit_values(key):
    return re.findall(rf"^{key}=(.*)", UNIT.read_text().replace("\\\n", " "), re.M)


def unit_command(**settings):
    """The command of faceident@door, with its environment, and expanded as systemd does it."""
    variables = dict(value.split("=", 1) for value in unit_values("Environment")) | settings
    words = ["env", *(f"{name}={value}" for name, value in settings.items())]
    for word in unit_values("ExecStart")[0].replace("%i", "door").split():
        if re.fullmatch(r"\$\w+", word):
            words += shlex.split(variables.get(word[1:], ""))
        else:
            words.append(re.sub(r"\$\{(\w+)\}", lambda match: variables[match[1]], word))
    return words


class Service(TestCase):
    def skip(self, reason):
        print(f"SKIP {self._testMethodName}: {reason}")
        self.skipTest(reason)

    def start_broker(self, port):
        """Returns a subscriber to all that is published."""
        (self.scratch / "broker.conf").write_text(
            f"listener {port} 127.0.0.1\nallow_anonymous true\n")
        broker = self.talk_to(shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin"),
                              "-c", "broker.conf", stderr=subprocess.STDOUT)
        self.read_until(broker.stdout, " running")
        subscriber = self.talk_to("stdbuf", "-oL", "mosquitto_sub", "-d", "-h", "127.0.0.1",
                                  "-p", port, "-t", "faceident/door/#")
        self.read_until(subscriber.stdout, "Subscribed")
        return subscriber

    def test_systemd_accepts_the_unit(self):
        if not shutil.which("systemd-analyze"):
            self.skip("there is no systemd-analyze")
        instance = shutil.copy(UNIT, self.scratch / "faceident@door.service")
        complaints = self.run_program("systemd-analyze", "verify", instance).stderr
        self.assertNotIn("faceident", complaints)

    def test_command_ends_when_the_camera_is_away_and_publishes_when_it_is_back(self):
        if not Gst.ElementFactory.find("faceidentmqtt"):
            self.skip("faceidentmqtt was not built")
        self.assertEqual(unit_values("Restart") + unit_values("StartLimitIntervalSec"),
                         ["always", "0"])
        broker_port = self.reserve_port()
        subscriber = self.start_broker(broker_port)
        port = self.reserve_port()
        command = unit_command(CAMERA=rtsp_uri(port), GALLERY="people", SILENCE_MS="10000",
                               BROKER=f"mqtt://127.0.0.1:{broker_port}")

        @contextlib.contextmanager
        def visit():
            """Within it the service is naming a face, and after it the service must have ended."""
            service = self.start(*command, stdout=subprocess.DEVNULL)
            self.assertEqual(self.next_event(subscriber, "identified")["face"]["name"], NAME)
            yield service
            self.next_event(subscriber, "left")
            self.read_until(subscriber.stdout, "offline")
            service.wait(PATIENCE_S)

        self.assertNotEqual(self.start(*command).wait(PATIENCE_S), 0)
        self.read_until(subscriber.stdout, "offline")
        camera = self.start_camera(port)
        with visit():
            camera.send_signal(signal.SIGSTOP)  # As when its cable is pulled.
        camera.send_signal(signal.SIGCONT)
        with visit() as service:
            service.send_signal(signal.Signals[unit_values("KillSignal")[0]])

    def start_service(self, camera):
        if not Gst.ElementFactory.find("faceidentmqtt"):
            self.skip("faceidentmqtt was not built")
        command = unit_command(CAMERA=camera, GALLERY="people",
                               BROKER=f"mqtt://127.0.0.1:{self.reserve_port()}")
        return self.talk_to(*command, "-v", "-m", stderr=subprocess.STDOUT)

    def test_password_lets_it_in_and_is_in_no_output_or_command_line(self):
        port = self.start_camera(0, "viewer", "hunter@2").port
        service = self.start_service(f"rtsp://viewer:hunter%402@127.0.0.1:{port}/stream")
        self.read_until(service.stdout, "Connecting to", without="hunter")
        self.read_until(service.stdout, "identified", without="hunter")
        self.assertNotIn(b"hunter", Path(f"/proc/{service.pid}/cmdline").read_bytes())
        service.send_signal(signal.SIGINT)
        self.assertNotIn(b"hunter", service.communicate(timeout=PATIENCE_S)[0])

    def test_password_is_in_no_error(self):
        guarded = f"127.0.0.1:{self.start_camera(0, 'viewer', 'another').port}"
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
                service = self.start_service(uri)
                output = service.communicate(timeout=PATIENCE_S)[0].decode()
                self.assertNotEqual(service.returncode, 0)
                self.assertIn("ERROR", output)
                self.assertNotIn("hunter", output)


if __name__ == "__main__":
    unittest.main()
