"""What `meson install` leaves, and whether the man page and the package keep up."""

import os
import re
import shlex
import sys
import unittest
from pathlib import Path

import support

BUILD = Path(os.environ["FACEIDENT_BUILD_DIR"])
LIST_NAMES = """
import gi
gi.require_version("FaceIdent", "0")
from gi.repository import FaceIdent
for entry in FaceIdent.Gallery.open("people", FaceIdent.OpenMode.READ, None).list():
    print(entry.name)
"""


def source(relative):
    return (support.SOURCES / relative).read_text(encoding="utf-8")


class Installing(support.TestCase):
    def test_installed_files_work_without_the_build_folder(self):
        self.run_program("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.scratch)

        def find(pattern):
            found, = (path for path in self.scratch.rglob(pattern) if not path.is_symlink())
            return found

        for pattern in "man1/faceident.1", "licenses/faceident/NOTICE":
            find(pattern)
        env = {"PATH": os.defpath, "GST_REGISTRY": os.environ["GST_REGISTRY"] + ".installed",
               "FACEIDENT_MODEL_DIR": find("face_landmark.tflite").parent}
        (self.scratch / "people").mkdir()
        (self.scratch / "people" / "Grace.jpg").symlink_to(support.HOPPER)

        self.assertIn("Grace", self.run_program(
            find("bin/faceident"), "identify", "people", support.HOPPER, env=env).stdout)
        self.assertIn('"name":"Grace"', self.run_program(
            "gst-launch-1.0", "-q", f"--gst-plugin-path={find('libgstfaceident.so').parent}", *(
                f"filesrc location={support.HOPPER} ! jpegdec ! faceident gallery=people ! "
                "faceidentlog mode=frames ! fakesink").split(), env=env).stdout)

        for model in re.findall(r"^file=(.*)", source("models/models.ini"), re.M):
            self.assertEqual((env["FACEIDENT_MODEL_DIR"] / model).exists(),
                             (BUILD / "models" / model).exists(), model)

        if (BUILD / "gst/library/FaceIdent-0.typelib").exists():
            typelibs = find("FaceIdent-0.typelib").parent
            self.assertEqual(self.run_program(sys.executable, "-c", LIST_NAMES, env=env | {
                "GI_TYPELIB_PATH": typelibs, "LD_LIBRARY_PATH": typelibs.parent}).stdout, "Grace\n")

        flags = self.run_program(
            "pkg-config", "--cflags", "--libs", "faceident-gst",
            f"--with-path={find('faceident-gst.pc').parent}",
            f"--define-variable=prefix={find('bin/faceident').parents[1]}").stdout
        system_flags = self.run_program("pkg-config", "--cflags", "gstreamer-1.0").stdout
        self.run_program("cc", support.SOURCES / "examples" / "greeter.c",
                         *shlex.split(flags), *shlex.split(system_flags))

    def test_man_page_gives_every_command_and_only_real_options(self):
        page = source("docs/faceident.1").replace("\\-", "-")
        synopses = dict(re.findall(r"^\\fB(\w+)\\fR (.*)", page, re.M))
        self.assertCountEqual(synopses,
                              re.findall(r"^  (\w+) ", self.faceident("--help").stdout, re.M))
        for command, synopsis in synopses.items():
            real = re.findall(r"--[a-z-]+", self.faceident(command, "--help").stdout)
            self.assertLessEqual(set(re.findall(r"--[a-z-]+", synopsis)), set(real), command)

    def test_package_has_the_version_of_the_command(self):
        version = re.match(r"faceident \((.*?)\)", source("debian/changelog"))[1]
        self.assertEqual(self.faceident("--version").stdout, f"faceident {version}\n")


if __name__ == "__main__":
    unittest.main()
