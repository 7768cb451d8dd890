"""The configuration, the first start, and the unit."""

import os
import re
import shutil
import socket
import stat
import subprocess

import cameras
import service
import support

EXAMPLES = support.SOURCES / "examples" / "systemd"
CAMERA = "[camera door]\nuri=rtsp://viewer:hunter2@127.0.0.1:9/stream\n"

# Each with what its message must hold.
MISTAKES = {
    "[faceident]\ngalery=people.db": '[faceident] takes no key "galery"',
    "[faceident]\nlisten=127.0.0.1:99999": "listen must be",
    "[faceident]\nlisten=8470": "listen must be",
    "[faceident]\nkeep-days=a month": "keep-days must be a number",
    "[faceident]\nhistory=": "history must be",
    "[faceident]\nlisten=127.0.0.1:0\nhistory=serve.conf": "history: ",
    "[faceident]\nlisten=127.0.0.1:0\ngallery=serve.conf": "gallery: ",
    "[faceident]\nlisten=127.0.0.1:0\ntoken-file=none/token": "token-file: ",
    "[faceident]\nlisten=127.0.0.1:0\ntls-certificate=none.pem": "tls-certificate",
    "[faceident]\ntls-key=key.pem": "tls-key needs",
    "[faceident]\nmatcher=best": "matcher: ",
    "[cameras]\nuri=rtsp://viewer:hunter2@door": "[cameras] is none of",
    "[camera door]": "[camera door] uri must be",
    "[camera door]\nuri=viewer:hunter2@door/stream": "[camera door] uri must be",
    "[camera door]\nuri=rtps://viewer:hunter2@door": "uri is of a kind",
    "[camera door]\nuri=http://viewer:a@hunter2@door": "uri is malformed",
    "[camera door]\nuri=http://viewer:hunter2/a@door": "uri is malformed",
    "[camera door]\nrtsp://viewer:hunter2@door": "line 2 is none of",
    "[camera door]\nuri rtsp://viewer:hunter2@door/?a=b": "line 2 is none of",
    "uri=rtsp://viewer:hunter2@door": "line 1 comes before any section",
    CAMERA + CAMERA: "line 3 repeats",
    CAMERA + "zones=0,0 1,1": "[camera door] zones: ",
    CAMERA + "min-face-size=3": "min-face-size must be a whole number from 16",
    CAMERA + "false-alarm-rate=0,001": "false-alarm-rate must be",
    CAMERA + "false-alarm-rate=0": "false-alarm-rate must be",
    CAMERA + "every-frame=maybe": "every-frame must be true or false",
    CAMERA + "faces=all": "faces must be detect or upstream",
    CAMERA + "name=x": 'takes no key "name"',
    CAMERA + "source-id=yard\n" + CAMERA.replace("door", "yard"): "of another camera",
    "[mqtt]\nhome-assistant=true": "[mqtt] uri must be",
    "[mqtt]\nuri=mqtt://me:hunter2@127.0.0.1:9": "[mqtt] uri must not hold credentials",
    "[mqtt]\nuri=mqtt://127.0.0.1:9\ntopic=a/#": "[mqtt] topic must be",
    "[mqtt]\nuri=mqtt://127.0.0.1:9\nusername=me\npassword-file=none": "password-file",
}


class Start(service.TestCase):
    def test_a_mistake_stops_the_start_names_its_key_and_quotes_no_password(self):
        for text, message in MISTAKES.items():
            with self.subTest(text):
                (self.scratch / "serve.conf").write_text(text)
                done = self.faceident("serve", "serve.conf", status=1)
                self.assertIn(message, done.stderr)
                self.assertNotIn("hunter", done.stderr + done.stdout)
                self.assertEqual((self.scratch / "serve.conf").read_text(), text)
        self.assertFalse((self.scratch / "token").exists())

    def test_a_port_in_use_stops_the_start(self):
        with socket.create_server(("127.0.0.1", 0)) as holder:
            (self.scratch / "serve.conf").write_text(
                f"[faceident]\nlisten=localhost:{holder.getsockname()[1]}")
            self.assertIn("listen: ", self.faceident("serve", "serve.conf", status=1).stderr)

    def test_the_first_start_makes_private_files_and_alone_prints_the_link(self):
        first = self.serve()
        self.assertIn(first.link, first.greeting)
        self.assertGreaterEqual(len(first.token), 32)
        first.stop()
        for name in "token", "people.db", "history.db":
            self.assertEqual(stat.S_IMODE((self.scratch / name).stat().st_mode), 0o600, name)

        second = self.serve()
        self.assertEqual(second.token, first.token)
        self.assertNotIn(first.token, second.greeting + second.log())

    def test_files_as_windows_saves_them_and_the_default_address(self):
        (self.scratch / "token").write_bytes(b"\xef\xbb\xbfa token of my own, with spaces \r\n")
        running = self.serve()
        (self.scratch / "serve.conf").write_bytes(
            ("\ufeff" + running.head + "\n  [camera Küche] \n # None.\n uri = file:///none \n")
            .replace("\n", "\r\n").encode())
        self.assertIn("was read", running.reload())
        self.assertEqual([camera["name"] for camera in running.list("cameras")], ["Küche"])

        running.head = running.head.replace("listen=127.0.0.1:0\n", "")
        running.configure("")
        self.assertIn("listen takes a restart", running.reload())

    def test_without_a_history_nothing_is_kept_and_a_folder_is_only_read(self):
        (self.scratch / "people").mkdir()
        shutil.copy(cameras.photo("Curie"), self.scratch / "people" / "Marie.jpg")
        video = cameras.encode([cameras.scene("Curie")], self.scratch / "a clip.mkv")
        running = self.serve(keys="gallery=people")
        events = self.listen(running)
        running.configure(f"[camera clip]\nuri={video.name}")
        running.reload()

        self.assertEqual(events.next("face", event="identified")["face"]["name"], "Marie")
        running.wait_for_camera("clip", "ended")
        self.assertEqual(running.list("visits") + running.list("groups"), [])
        person, = running.list("people")
        running.call("GET", f"photos/{person['photos'][0]['id']}/portrait")
        running.call("POST", "people", cameras.photo("Planck").read_bytes(), 409, name="Max")
        self.assertCountEqual(os.listdir(self.scratch),
                              ["people", video.name, "serve.conf", "token", "log"])

    def test_the_elements_load_no_web_server(self):
        plugin = os.environ["FACEIDENT_BUILD_DIR"] + "/gst/faceident/libgstfaceident.so"
        libraries = self.run_program("ldd", plugin).stdout
        self.assertIn("libfaceident", libraries)
        self.assertNotIn("soup", libraries)


class Unit(service.TestCase):
    def test_systemd_accepts_it(self):
        if not shutil.which("systemd-analyze"):
            print("SKIP test_systemd_accepts_it: there is no systemd-analyze")
            self.skipTest("there is no systemd-analyze")
        unit = self.scratch / "faceident.service"
        unit.write_text((EXAMPLES / unit.name).read_text().replace(
            "/usr/bin/faceident", shutil.which("faceident")))
        complaints = subprocess.run(["systemd-analyze", "verify", "--man=no", unit],
                                    capture_output=True, text=True)
        self.assertNotIn("faceident", complaints.stderr)

    def test_its_configuration_is_sound_with_every_line_in_use(self):
        text = re.sub(r"^#(?=\S)", "", (EXAMPLES / "serve.conf").read_text(), flags=re.M)
        text = text.replace("/etc/faceident/mqtt-password", "serve.conf")
        # It then stops at its gallery, which is after every key was read and before any is used.
        (self.scratch / "serve.conf").write_text(re.sub("gallery=.*", "gallery=serve.conf", text))
        self.assertIn("gallery: ", self.faceident("serve", "serve.conf", status=1).stderr)


if __name__ == "__main__":
    support.main()
