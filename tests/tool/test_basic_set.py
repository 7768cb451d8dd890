"""What a user gets where the build could not reach the hub."""

import os
import shutil
from pathlib import Path

import support

FULL = Path(os.environ["FACEIDENT_MODEL_DIR"])


class BasicSet(support.TestCase):
    def setUp(self):
        super().setUp()
        self.models = self.scratch / "models"
        self.models.mkdir()
        (self.models / "models.ini").write_text("[yunet]\nfile=\n[recogniser]\nfile=\n")
        self.env = {**os.environ, "FACEIDENT_MODEL_DIR": str(self.models)}
        (self.scratch / "people").mkdir()
        shutil.copy(support.HOPPER, self.scratch / "people/Grace.jpg")

    def launch(self, *elements, **options):
        return self.run_program("gst-launch-1.0", "-m", "videotestsrc", "num-buffers=3", "!",
                                *elements, "!", "fakesink", env=self.env, **options)

    def test_the_demo_names_the_presenter(self):
        done = self.run_program(support.SOURCES / "examples/demo.sh", "demo", env=self.env)
        events = support.json_lines((self.scratch / "demo/visits.jsonl").read_text())
        self.assertEqual(events[-1]["face"]["name"], "The presenter")
        self.assertIn("basic set", done.stderr)

    def test_each_start_says_so_once(self):
        done = self.faceident("identify", "people", support.HOPPER, support.HOPPER, env=self.env)
        self.assertEqual(done.stderr.count("basic set"), 1)
        self.assertEqual(done.stdout.count("Grace"), 2)
        done = self.launch("faceident", "gallery=people")
        self.assertEqual(done.stdout.count("(warning)"), 1)

    def test_redaction_refuses(self):
        done = self.faceident("scan", "people", support.WEBCAM_CLIP, "--redact", "all", "--output",
                              "out.mp4", env=self.env, status=1)
        self.assertIn("full set", done.stderr)
        self.assertFalse((self.scratch / "out.mp4").exists())
        self.assertIn("full set", self.launch("faceident", "!", "faceidentredact", status=1).stderr)

    def test_a_folder_with_the_two_files_is_the_full_set(self):
        (self.models / "models.ini").unlink()
        for path in FULL.glob("face_*.onnx"):
            shutil.copy(path, self.models)
        self.assertNotIn("(warning)", self.launch("faceident", "!", "faceidentredact").stdout)

    def test_progress_is_shown_while_templates_are_computed(self):
        for i in range(60):
            self.run_program("ln", "people/Grace.jpg", f"people/Grace {i}.jpg")
        said = self.launch("faceident", "gallery=people").stdout
        self.assertRegex(said, r"Preparing the gallery: 100%")

    @support.needs_data("format-1.db", "london")
    def test_a_gallery_of_format_1_names_its_people(self):
        shutil.copyfile(support.DATA / "format-1.db", self.scratch / "old.db")
        for person in support.json_lines(self.faceident("list", "old.db", "--json").stdout):
            photo = support.DATA / f"london/{person['id']:03}/smiling.jpg"
            line, = support.json_lines(
                self.faceident("identify", "old.db", photo, "--json", env=self.env).stdout)
            self.assertEqual([face["name"] for face in line["faces"]], [person["name"]])


if __name__ == "__main__":
    support.main()
