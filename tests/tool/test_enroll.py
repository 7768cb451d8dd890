"""Enrolling photos as people really keep them."""

import os
import pty
import shutil
import struct
import subprocess
import time
import unicodedata
import unittest
import zlib

from PIL import Image, ImageFilter

import galleries
import support
from galleries import face, row

UNDO_ORIENTATION = {2: Image.FLIP_LEFT_RIGHT, 3: Image.ROTATE_180, 4: Image.FLIP_TOP_BOTTOM,
                    5: Image.TRANSPOSE, 6: Image.ROTATE_90, 7: Image.TRANSVERSE,
                    8: Image.ROTATE_270}


def hopper():
    return Image.open(support.HOPPER).resize((256, 300))


def as_a_phone_saves(picture, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return {"picture": picture.transpose(UNDO_ORIENTATION[orientation]), "exif": exif.tobytes()}


class Photos(galleries.TestCase):
    def assert_each_is_hopper(self, folder):
        count = len(list((self.scratch / folder).iterdir()))
        enrolled = self.lines("enroll", "g.db", folder)
        self.assertEqual([line["status"] for line in enrolled], ["enrolled"] * count)
        [photo] = self.lines("identify", "g.db", support.HOPPER, "--top", count)
        scores = {one["name"]: one["score"] for one in photo["faces"][0]["candidates"]}
        self.assertGreater(min(scores.values()), 3, scores)

    def refusals(self, *words):
        return {os.path.basename(line["file"]): line["error"]
                for line in self.lines("enroll", "g.db", *words, status=1) if "error" in line}

    def test_formats_are_read_by_content(self):
        self.save("p/IMG_1.JPG", hopper())
        self.save("p/progressive.jpeg", hopper(), progressive=True)
        self.save("p/cmyk.jpg", hopper().convert("CMYK"))
        self.save("p/webp.jpg", hopper(), "WEBP")
        self.save("p/no extension", hopper(), "PNG")
        self.save("p/palette.gif", hopper().quantize(), "GIF")
        self.save("p/grey.pgm", hopper().convert("L"), "PPM")
        self.save("p/windows.bmp", hopper(), "BMP")
        self.save("p/scan.tif", hopper(), "TIFF", compression="jpeg")
        with open(self.save("p/motion.jpg", hopper()), "ab") as motion:
            motion.write(b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 500)
        self.run_program("heif-enc", "p/IMG_1.JPG", "-o", "p/iphone.HEIC")
        self.run_program("avifenc", "--speed", "10", "p/progressive.jpeg", "p/web.avif")
        self.assert_each_is_hopper("p")

    def test_orientation_is_honoured(self):
        self.save("upright.jpg", hopper())
        for kind in "JPEG", "PNG", "WEBP":
            for orientation in UNDO_ORIENTATION:
                self.save(f"p/{kind}{orientation}", kind=kind,
                          **as_a_phone_saves(hopper(), orientation))
        (self.scratch / "nobody").mkdir()
        upright, *turned = self.lines("identify", "nobody", "upright.jpg", "p")
        self.assertEqual(len(turned), 21)
        for photo in turned:
            for got, wanted in zip(photo["faces"][0]["box"], upright["faces"][0]["box"]):
                self.assertAlmostEqual(got, wanted, delta=4, msg=photo)

    def test_faces_of_any_size_enrol(self):
        full = Image.open(support.HOPPER)
        self.save("p/phone.jpg", **as_a_phone_saves(full.resize((3072, 3600)), 6))
        self.save("p/phone png.png", kind="PNG", compress_level=1,
                  **as_a_phone_saves(full.resize((2100, 2460)), 8))
        self.save("p/filling.jpg", full.crop((175, 125, 355, 320)))
        self.save("p/thumbnail.jpg", full.resize((120, 140)))
        far = Image.new("RGB", (4000, 3000), "grey")
        far.paste(hopper(), (2600, 700))
        self.save("p/far.jpg", far)
        self.assert_each_is_hopper("p")

    def test_what_is_transparent_is_not_seen(self):
        pair = row(face(0), hopper(), face(1)).convert("RGBA")
        alpha = Image.new("L", pair.size)
        alpha.paste(255, (200, 0, 456, 300))
        pair.putalpha(alpha)
        self.save("p/cut out.png", pair, "PNG")
        self.assert_each_is_hopper("p")
        self.assertEqual(self.names_in("g.db", "p"), ["cut out"])

    def test_litter_is_passed_over_quietly(self):
        self.make_people("Ada")
        for name in ".DS_Store", "Ada/._0.jpg", "Ada/Thumbs.db", "desktop.ini", "Ada/0.xmp":
            (self.scratch / "people" / name).write_bytes(b"\0\5\x16\7 litter")
        for name in "__MACOSX/Ada/0.jpg", "Ada/@eaDir/0.jpg", ".trash/0.jpg":
            self.save(f"people/{name}", face(1))
        (self.scratch / "people/Ada/again").symlink_to(".")
        (self.scratch / "people/Ada/up").symlink_to("..")
        (self.scratch / "people/Ada/root").symlink_to(self.scratch)
        os.mkfifo(self.scratch / "people/Ada/pipe")
        self.assertEqual([line["file"] for line in self.lines("enroll", "g.db", "people")],
                         ["people/Ada/0.jpg"])

    def test_each_refusal_has_its_reason_and_the_rest_go_on(self):
        self.save("p/Good.jpg", face(0))
        self.save("p/blurred.jpg", face(0).filter(ImageFilter.GaussianBlur(5.5)))
        self.save("p/dot.png", Image.new("RGB", (1, 1)), "PNG")
        self.save("p/strip.png", Image.new("RGB", (9000, 1)), "PNG")
        shutil.copy(support.NO_FACE, self.scratch / "p/logo.jpg")
        (self.scratch / "p/empty.jpg").touch()
        (self.scratch / "p/text.jpg").write_text("<html>not found</html>")
        (self.scratch / "p/dangling.jpg").symlink_to("gone")
        os.mkfifo(self.scratch / "p/pipe.jpg")
        reasons = {"blurred.jpg": "too blurred", "dot.png": "no face", "strip.png": "no face",
                   "logo.jpg": "no face", "empty.jpg": "empty", "text.jpg": "not a picture",
                   "dangling.jpg": "No such file", "pipe.jpg": "not a regular file",
                   "missing.jpg": "No such file"}
        refusals = self.refusals("p", "missing.jpg")
        self.assertEqual(refusals.keys(), reasons.keys())
        for name, reason in reasons.items():
            self.assertIn(reason, refusals[name], name)
        self.assertEqual(list(self.photos_by_name()), ["Good"])

    def test_a_file_cut_short_is_refused(self):
        paths = [self.save(f"p/{kind}", hopper(), kind) for kind in ("JPEG", "PNG", "WEBP")]
        paths.append(self.save("p/progressive.jpg", hopper(), progressive=True))
        self.run_program("heif-enc", "p/progressive.jpg", "-o", "p/iphone.heic")
        for path in [*paths, self.scratch / "p/iphone.heic"]:
            whole = path.read_bytes()
            path.write_bytes(whole[:len(whole) * 6 // 10])
        refusals = self.refusals("p")
        self.assertEqual(len(refusals), 5, refusals)
        for reason in refusals.values():
            self.assertIn("cut short", reason)

    def test_a_photo_past_the_limit_is_refused_from_its_header(self):
        png = self.save("p/huge.png", hopper(), "PNG")
        data = bytearray(png.read_bytes())
        data[16:24] = struct.pack(">II", 20000, 20000)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        png.write_bytes(data)
        jpeg = self.save("p/huge.jpg", hopper())
        jpeg.write_bytes(jpeg.read_bytes().replace(struct.pack(">BHH", 8, 300, 256),
                                                   struct.pack(">BHH", 8, 20000, 20000)))
        (self.scratch / "p/huge.pgm").write_bytes(b"P5 20000 20000 255\n" + bytes(9000))
        refusals = self.refusals("p")
        self.assertEqual(len(refusals), 3)
        for reason in refusals.values():
            self.assertIn("20000 x 20000, past the limit of 250 megapixels", reason)

    def test_a_group_is_refused_and_face_picks_from_the_left(self):
        self.make_people("A", "B", "C")
        self.save("pair.jpg", row(face(0), face(1)))
        self.save("trio.jpg", row(face(0), face(1), face(2)))
        refusals = self.refusals("pair.jpg", "trio.jpg", support.SOLVAY)
        self.assertEqual(len(refusals), 3)
        self.assertIn("3 faces", refusals["trio.jpg"])
        self.assertIn("no face 4", self.refusals("trio.jpg", "--face", 4)["trio.jpg"])
        self.faceident("enroll", "g.db", "trio.jpg", "--name", "Third", "--face", 3)
        self.faceident("enroll", "g.db", "trio.jpg", "--name", "First", "--face", 1)
        self.assertEqual(self.names_in("g.db", "people"), ["First", None, "Third"])

    def test_face_counts_as_identify_does_in_a_crowd(self):
        self.faceident("enroll", "g.db", support.SOLVAY, "--name", "Twelfth", "--face", 12)
        [photo] = self.lines("identify", "g.db", support.SOLVAY)
        best = max(photo["faces"], key=lambda one: one["score"])
        self.assertEqual((photo["faces"].index(best), best["name"]), (11, "Twelfth"))

    def test_a_bystander_is_not_taken(self):
        self.make_people("Bystander")
        self.save("Grace.jpg", row(face(0).resize((110, 110)), hopper()))
        self.faceident("enroll", "g.db", "Grace.jpg")
        self.assertEqual(self.names_in("g.db", support.HOPPER, "people"), ["Grace", None])

    def test_aligned_crops(self):
        for person in range(2):
            self.save(f"crops/{person}.png", face(person).crop((40, 40, 160, 160)), "PNG")
        self.faceident("enroll", "g.db", "crops", "--aligned")
        self.assertEqual(self.names_in("g.db", "crops", "--aligned"), ["0", "1"])

    def test_what_is_there_already_is_skipped(self):
        self.make_people("Ada", "Bob")
        shutil.copy(self.scratch / "people/Ada/0.jpg", self.scratch / "people/Ada/copy.jpg")
        statuses = [line["status"] for line in self.lines("enroll", "g.db", "people")]
        self.assertEqual(statuses, ["enrolled", "skipped", "enrolled"])
        self.faceident("rename", "g.db", "Bob", "Robert")
        self.save("people/Ada/new.jpg", face(0, 1).filter(ImageFilter.SHARPEN))
        statuses = [line["status"] for line in self.lines("enroll", "g.db", "people")]
        self.assertEqual(statuses, ["skipped", "skipped", "enrolled", "skipped"])
        self.assertEqual(self.photos_by_name(), {"Ada": [1, 3], "Robert": [2]})

    def test_no_photos_is_an_error_and_makes_no_gallery(self):
        (self.scratch / "p").mkdir()
        self.assertIn("no photos", self.faceident("enroll", "g.db", "p", status=1).stderr)
        self.assertFalse((self.scratch / "g.db").exists())

    def test_long_work_shows_progress_on_a_terminal_alone(self):
        self.make_people("Ada")
        self.faceident("enroll", "g.db", "people")
        for i in range(200):
            (self.scratch / f"people/{i}.jpg").symlink_to("Ada/0.jpg")
        screen, terminal = pty.openpty()
        with subprocess.Popen(["faceident", "enroll", "g.db", "people", "--json"], cwd=self.scratch,
                              stdout=subprocess.PIPE, bufsize=0, pipesize=4096,
                              stderr=terminal) as enroll:
            os.close(terminal)
            # A reader who pauses makes the work long on any machine.
            enroll.stdout.readline()
            enroll.stdout.readline()
            time.sleep(0.5)
            enroll.stdout.read()
            with open(screen, "rb", buffering=0) as shown:
                self.assertIn(b"Enrolling [", shown.read(100))


class Videos(galleries.TestCase):
    def test_a_few_frames_of_a_real_clip(self):
        words = "g.db", support.WEBCAM_CLIP, "--name", "Webcam"
        self.assertIn("--name", self.faceident("enroll", *words[:2], status=1).stderr)
        enrolled = self.lines("enroll", *words)
        self.assertIn(len(enrolled), range(2, 6))
        self.assertRegex(enrolled[0]["file"], r"movie-hello.mp4#t=\d+\.\d{3}$")
        self.assertEqual([line["status"] for line in self.lines("enroll", *words)],
                         ["skipped"] * len(enrolled))

    def test_a_passer_by_is_left_out_and_like_frames_count_once(self):
        self.make_people("Passer", "Subject")
        film = self.film(face(0), *[face(1)] * 11)
        self.assertEqual(len(self.lines("enroll", "g.db", film, "--name", "Subject")), 1)
        self.assertEqual(self.names_in("g.db", "people"), [None, "Subject"])

    def test_a_video_past_the_limit_is_refused(self):
        for size in (8200, 16), (16, 8200):
            video = self.film(Image.new("RGB", size))
            [line] = self.lines("enroll", "g.db", video, "--name", "X", status=1)
            self.assertIn("limit of 8192", line["error"])

    def test_a_video_without_a_subject_is_refused(self):
        blank = Image.new("RGB", (200, 200))
        grace = hopper().crop((30, 10, 230, 210))
        for frames, reason in (([blank] * 2, "no face"), ([face(0), grace] * 2, "several people"),
                               ([row(face(0), blank)] + [row(face(0), face(1))] * 3, "several")):
            [line] = self.lines("enroll", "g.db", self.film(*frames), "--name", "X", status=1)
            self.assertIn(reason, line["error"])
        (self.scratch / "broken.mp4").write_bytes(support.WEBCAM_CLIP.read_bytes()[:500])
        done = self.faceident("enroll", "g.db", "broken.mp4", "--name", "X", status=1)
        self.assertIn("broken.mp4: it is no video, or is damaged", done.stderr)
        self.assertEqual(self.photos_by_name(), {})


class Names(galleries.TestCase):
    def test_only_names_from_camera_files_draw_advice(self):
        self.save("staff/001/001.jpg", face(0))
        self.save("Ada/IMG_1234.jpg", face(1))
        self.assertNotIn("named after files", self.faceident("enroll", "g.db", "staff").stderr)
        self.assertIn("named after files", self.faceident("enroll", "g.db", "Ada").stderr)

    def test_names_stay_intact_in_any_locale(self):
        names = ["Zoë", "민수", "O'Neil \"J\"", "a+b #1", "<b>x", "100%s", "J. R. R.", "-n",
                 "x'); DROP TABLE people;--", "back\\slash"]
        self.make_people(*names)
        plain = {**os.environ, "LC_ALL": "C"}
        self.faceident("enroll", "g.db", "people", env=plain)
        for gallery in "people", "g.db":
            listed = [person["name"] for person in self.lines("list", gallery, env=plain)]
            self.assertEqual(listed, sorted(names))
            self.assertEqual(self.names_in(gallery, "people", env=plain), sorted(names))
        self.faceident("rename", "g.db", "민수", "Ἀδά", env=plain)
        self.faceident("remove", "g.db", "--", "-n", env=plain)
        self.assertIn("Ἀδά", self.faceident("list", "g.db", env=plain).stdout)

    def test_spellings_of_one_name_are_one_person(self):
        decomposed = unicodedata.normalize("NFD", "Zoë")
        self.save("p/Zoë/a.jpg", face(0))
        self.save(f"p/{decomposed}/2019/summer/b.jpg", face(0, 1))
        self.save("p/Zoë .JPG", face(0, 2))
        self.faceident("enroll", "g.db", "p")
        self.assertEqual(self.photos_by_name(), {"Zoë": [1, 2, 3]})
        self.assertEqual(self.photos_by_name("p"), {"Zoë": [None] * 3})
        self.faceident("remove", "g.db", decomposed)

    def test_one_persons_folder_without_a_name_draws_a_hint(self):
        self.save("people/Ada/IMG_0042.JPG", face(0))
        self.assertNotIn("--name", self.faceident("enroll", "a.db", "people").stderr)
        self.assertIn("--name", self.faceident("enroll", "b.db", "people/Ada").stderr)

    def test_bad_names_are_refused(self):
        self.save("a.jpg", face(0))
        for name, reason in ((" ", "empty"), ("a\nb", "control"), ("\x1b[2J", "control"),
                             ("é" * 129, "limit of 256"), ("e" + "\u0301" * 9000, "limit of 256"),
                             (os.fsdecode(b"Zo\xeb"), "UTF-8")):
            done = self.faceident("enroll", "g.db", "a.jpg", "--name", name, status=1)
            self.assertIn(reason, done.stderr)
        self.assertFalse((self.scratch / "g.db").exists())
        self.faceident("enroll", "g.db", "a.jpg", "--name", "é" * 128)
        # The limit is on the composed form, and these shrink the most: from 7 bytes to 2.
        self.faceident("enroll", "g.db", "a.jpg", "--name", "\u1fbe\u0308\u0301" * 128)

    def test_a_file_name_need_not_be_text(self):
        self.save(b"p/Ada/\xff\x1f\n.jpg", face(0))
        self.save(b"p/Zo\xeb/1.jpg", face(1))
        ada, zoe = self.lines("enroll", "g.db", "p", status=1)
        self.assertEqual(ada["file"], "p/Ada/\ufffd\x1f\n.jpg")
        self.assertIn("not UTF-8", zoe["error"])
        self.assertEqual(self.faceident("list", "g.db").stdout.count("\n"), 2)


if __name__ == "__main__":
    unittest.main()
