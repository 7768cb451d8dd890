"""The elements as gst-launch and Python applications meet them, and as the manual gives them."""

import os
import platform
import re
import resource
import shutil
import unittest

import support
import videos
from videos import Gst, NAME, PORTRAIT

from gi.repository import GObject

FEW_FRAMES = f"{PORTRAIT} ! imagefreeze num-buffers=4"
LOGGING = "faceidentlog mode=frames ! fakesink"


def documented_properties():
    """Reads the tables under the manual's `## element` headings: {element: {property: default}}."""
    manual = (support.SOURCES / "docs" / "elements.md").read_text(encoding="utf-8")
    return {element: dict(re.findall(r"^\| `([a-z-]+)` \| ([^|]*?) \|", section, re.M))
            for element, section in re.findall(r"^## (faceident\w*)\n(.*?)(?=^## )", manual,
                                               re.M | re.S)}


def real_properties(factory):
    def show(spec):
        if not spec.flags & GObject.ParamFlags.WRITABLE:
            return "read-only"
        if spec.value_type == GObject.TYPE_STRING and spec.default_value is None:
            return "unset"
        value = element.get_property(spec.name)
        if isinstance(value, GObject.GEnum):
            return f"`{value.value_nick}`"
        if isinstance(value, str):
            return f"`{value}`"
        return f"`{value:g}`" if isinstance(value, float) else f"`{str(value).lower()}`"

    element = factory.create(None)
    return {spec.name: show(spec) for spec in element.list_properties()
            if spec.owner_type == element.__gtype__}


class Pipelines(videos.TestCase):
    def last_faces(self, *words):
        return support.json_lines(self.run_program(*words).stdout)[-1]["faces"]

    def test_manual_gives_the_real_properties_and_defaults(self):
        factories = Gst.Registry.get().get_feature_list_by_plugin("faceident")
        real = {factory.get_name(): real_properties(factory) for factory in factories}
        documented = documented_properties()
        if "faceidentmqtt" not in real:
            del documented["faceidentmqtt"]
        self.maxDiff = None
        self.assertEqual(documented, real)

    def test_python_reads_the_metadata(self):
        branch = f"videoconvert ! faceident gallery={self.scratch}/people ! videoconvert"
        sample = next(videos.frames(support.HOPPER, branch))
        structure = sample.get_buffer().get_custom_meta("GstFaceIdentMeta").get_structure()
        faces = structure.get_value("faces")
        self.assertEqual([face["name"] for face in faces], [NAME])

    def test_error_at_the_first_frame_ends_gst_launch(self):
        """On one core, that frame often comes before gst-launch has entered its main loop."""
        core = min(os.sched_getaffinity(0))
        for element in 4 * ["faceident gallery=peeple", "faceident gallery=peeple -e",
                            "faceidentredact",
                            "faceident ! faceidentlog mode=frames location=/dev/full"]:
            self.run_program("timeout", 60, "taskset", "-c", core, "gst-launch-1.0",
                             *f"videotestsrc ! {element} ! fakesink".split(), status=1)

    def test_write_that_fails_in_mid_line_leaves_whole_lines(self):
        limit = 1 << 23  # It binds GStreamer's own files too.

        def leave_little_room():
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        log = self.scratch / "log"
        for ending in "location=log ! fakesink", "! fakesink >>log":
            with self.subTest(ending):
                command = ("exec gst-launch-1.0 -q videotestsrc num-buffers=30 ! faceident "
                           f"! faceidentlog mode=frames {ending}")
                log.write_text("{}".ljust(limit - 1000) + "\n")
                done = self.run_program("sh", "-c", command, status=1, preexec_fn=leave_little_room)
                self.assertIn("Cannot write the log", done.stderr)
                n_kept = len(support.json_lines(log.read_text()))
                self.assertGreater(n_kept, 1)
                self.run_program("sh", "-c", command)
                self.assertEqual(len(support.json_lines(log.read_text())), n_kept + 30)

    def test_faces_from_facedetect_are_named(self):
        if not Gst.ElementFactory.find("facedetect"):
            print("SKIP test_faces_from_facedetect_are_named: there is no facedetect")
            self.skipTest("there is no facedetect")
        faces = self.last_faces("gst-launch-1.0", "-q", *(
            f"{FEW_FRAMES} ! videoconvert ! facedetect display=false ! videoconvert "
            f"! faceident gallery=people faces=upstream ! {LOGGING}").split())
        self.assertEqual([face["name"] for face in faces], [NAME])

    def test_same_name_on_a_cpu_without_avx(self):
        if platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
            print("SKIP test_same_name_on_a_cpu_without_avx: there is no qemu-x86_64")
            self.skipTest("there is no qemu-x86_64")
        words = [shutil.which("gst-launch-1.0"), "-q", *(
            f"{PORTRAIT} ! faceident gallery=people ! faceidentoverlay ! {LOGGING}").split()]
        native = self.last_faces(*words)
        emulated = self.last_faces("qemu-x86_64", "-cpu", "Nehalem", *words)
        self.assertEqual([face["name"] for face in native + emulated], [NAME, NAME])

    def test_demo_names_the_presenter(self):
        done = self.run_program(support.SOURCES / "examples" / "demo.sh", "demo")
        self.assertRegex(done.stdout, r"0:00:00\.\d +0:00:0\d\.\d +The presenter")
        self.assertNotIn('"name":"Grace Hopper"', done.stdout)
        self.assertTrue(next(videos.frames(self.scratch / "demo" / "annotated.mp4")))
        self.assertRegex(done.stdout, r"faceident serve \S*/demo/serve.conf\n$")
        self.assertIn("The presenter", self.faceident("visits", "demo/history.db", "--gallery",
                                                      "demo/people.db").stdout)


if __name__ == "__main__":
    unittest.main()
