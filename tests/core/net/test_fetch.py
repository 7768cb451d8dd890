"""How the build gets OpenCV's two files, with a hub on loopback."""

import functools
import http.server
import os
import shutil
import threading
from pathlib import Path

import support

MODELS = Path(os.environ["FACEIDENT_MODEL_DIR"])
REPOSITORIES = {"face_detection_yunet_2023mar_int8bq.onnx": "opencv/face_detection_yunet",
                "face_recognition_sface_2021dec_int8bq.onnx": "opencv/face_recognition_sface"}


class Hub(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *words):
        self.server.requests.append(self.path)


class Fetch(support.TestCase):
    def setUp(self):
        super().setUp()
        self.output, self.given = self.scratch / "output", self.scratch / "given"
        self.output.mkdir()
        self.given.mkdir()
        for path in MODELS.glob("*.tflite"):
            shutil.copy(path, self.given)

        self.hub = http.server.HTTPServer(
            ("127.0.0.1", 0), functools.partial(Hub, directory=self.scratch / "hub"))
        self.hub.requests = []
        threading.Thread(target=self.hub.serve_forever, args=[0.01]).start()
        self.addCleanup(self.hub.server_close)
        self.addCleanup(self.hub.shutdown)

    def publish(self, ending=b""):
        for name, repository in REPOSITORIES.items():
            folder = self.scratch / "hub" / repository / "resolve/main"
            folder.mkdir(parents=True)
            (folder / name).write_bytes((MODELS / name).read_bytes() + ending)

    def fetch(self, port=None, **options):
        endpoint = f"http://127.0.0.1:{port or self.hub.server_port}"
        return self.run_program(
            support.SOURCES / "models/fetch.py", support.SOURCES / "models/models.ini",
            self.output / "stamp", "--folder", self.given, **options,
            env={**os.environ, "HF_ENDPOINT": endpoint, "no_proxy": "127.0.0.1"}).stderr

    def fetched(self):
        return {path.name for path in self.output.glob("*.onnx*")}

    def test_the_hub_gives_the_full_set_once(self):
        self.publish()
        self.assertEqual(self.fetch() + self.fetch(), "")
        self.assertEqual(len(self.hub.requests), 2)
        for name in REPOSITORIES:
            self.assertEqual((self.output / name).read_bytes(), (MODELS / name).read_bytes())

    def test_other_bytes_stop_the_build(self):
        self.publish(b"\0")
        self.assertIn("SHA-256", self.fetch(status=1))
        self.assertEqual(self.fetched(), set())

    def test_a_hub_that_refuses_or_is_down_leaves_the_basic_set(self):
        for port in None, self.reserve_port():
            said = self.fetch(port)
            self.assertEqual(said.count("basic set"), 1)
            self.assertTrue(all(name in said for name in REPOSITORIES))
            self.assertEqual(self.fetched(), set())
            self.assertEqual(len(list(self.output.glob("*.tflite"))), 2)

    def test_a_folder_needs_no_hub(self):
        for name in REPOSITORIES:
            shutil.copy(MODELS / name, self.given)
        self.assertEqual(self.fetch(), "")
        self.assertEqual((self.fetched(), self.hub.requests), (set(REPOSITORIES), []))


if __name__ == "__main__":
    support.main()
