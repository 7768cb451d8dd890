"""A name can be trusted, whatever was enrolled and however a face is shown."""

import shlex
import shutil
from collections import Counter
from pathlib import Path

from PIL import Image, ImageChops, ImageFilter

import galleries
import support
from galleries import face, row

LONDON = support.DATA / "london"


def london(number, photo):
    return Image.open(LONDON / f"{number:03}" / f"{photo}.jpg")


def with_detail(picture, pixels):
    """A London photo, with as much detail as if its face were so many pixels wide."""
    side = picture.width * pixels // 250
    return picture.resize((side, side), Image.BOX).resize(picture.size, Image.BICUBIC)


def shaken(picture, pixels):
    mean = picture
    for step in range(1, pixels):
        mean = Image.blend(mean, ImageChops.offset(picture, step, 0), 1 / (step + 1))
    return mean


def crop(person, take=0):
    return face(person, take).crop((40, 30, 160, 170))


class TestCase(galleries.TestCase):
    def outcomes(self, gallery, *words, own=lambda path: path.stem):
        """Counts each photo's first face as right, wrong, unknown, uncertain or missed."""
        def judge(photo):
            if not photo["faces"]:
                return "missed"
            first = photo["faces"][0]
            if first["status"] != "known":
                return first["status"]
            return "right" if first["name"] == own(Path(photo["file"])) else "wrong"

        return Counter(map(judge, self.lines("identify", gallery, *words)))

    def warnings(self, *words):
        return [line for line in self.faceident("enroll", "g.db", *words).stderr.splitlines()
                if "warning: " in line]


class Crops(TestCase):
    def test_a_whole_photo_is_no_crop(self):
        self.make_people("Ada")
        for path in support.HOPPER, support.SOLVAY, support.NO_FACE:
            for words in ("enroll", "g.db"), ("identify", "people"):
                [line] = self.lines(*words, path, "--aligned", status=1)
                self.assertIn("no face crop", line["error"])
        self.assertEqual(self.photos_by_name(), {})

    @support.needs_data("london", "mfr2", "orl")
    def test_tight_crops_are_taken_covered_or_not_and_studio_photos_are_not(self):
        self.make_people("Ada")
        crops = [*sorted(support.DATA.glob("mfr2/masked/*/*"))[::2],
                 *support.DATA.glob("orl/s0*/01.pgm")]
        for i, path in enumerate(crops):
            self.save(f"small/{i}.png", Image.open(path).convert("L").resize((48, 60)), "PNG")
        self.faceident("identify", "people", *crops, "small", "--aligned")
        whole = self.lines("identify", "people", *sorted(LONDON.glob("*/smiling.jpg"))[::5],
                           "--aligned", status=1)
        self.assertEqual({"error" in line for line in whole}, {True})

    def test_crops_are_framed_as_the_gallery_is(self):
        names = "ABCDEFGH"
        for person, name in enumerate(names):
            self.save(f"crops/{name}.jpg", crop(person))
            self.save(f"probes/{name}.jpg", crop(person, 2))
        self.faceident("enroll", "g.db", "crops", "--aligned")
        for gallery in "crops", "g.db":
            photos = self.lines("identify", gallery, "probes", "--aligned", "--matcher=union",
                                "--false-alarm-rate=0.01")
            self.assertEqual([photo["faces"][0]["name"] for photo in photos], list(names))

        searched = "identify", "g.db", "probes/A.jpg", "--matcher=union"
        self.assertIn("--aligned", self.faceident(*searched, status=1).stderr)
        self.faceident("enroll", "g.db", support.HOPPER)
        self.assertIn("8 of the 9 photos", self.faceident(*searched).stderr)


class MixedUp(TestCase):
    def test_a_sound_gallery_draws_no_warning(self):
        self.make_people(*"ABCDEFGHIJ", takes=2)
        self.assertEqual(self.warnings("people"), [])
        for gallery in "people", "g.db":
            self.assertEqual(self.faceident("identify", gallery, "people/A").stderr, "")

    def test_two_names_of_one_person_are_told_of_until_they_are_merged(self):
        self.make_people("anna", "Bob")
        self.faceident("enroll", "g.db", "people")
        self.save("people/-An'na.jpg", face(0, 2))
        [warning] = self.warnings("people")
        for gallery in "people", "g.db":
            for matcher in "fused", "union":
                done = self.faceident("identify", gallery, "people/anna", "--matcher", matcher)
                self.assertRegex(done.stderr, "-An'na and anna look like one person.*merge")
                self.assertNotIn("unknown", done.stdout)
        self.assertIn("merge", self.faceident("scan", "g.db", self.film(face(0))).stderr)

        self.run_program(*shlex.split(warning.split("`")[1]))
        done = self.faceident("identify", "g.db", "people/-An'na.jpg")
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, "known +anna")

    @support.needs_data("pointing")
    def test_a_second_name_makes_nobody_unknown(self):
        unknown = Counter()
        for person in "03", "10":
            (self.scratch / person).mkdir()
            probes = sorted((support.DATA / "pointing/turned" / person).glob("tilt-*"))
            for name in "Al", "Al copy":
                shutil.copy(support.DATA / f"pointing/frontal/{person}.jpg",
                            self.scratch / person / f"{name}.jpg")
                unknown[name] += self.outcomes(person, *probes)["unknown"]
        self.assertLessEqual(unknown["Al copy"], unknown["Al"])

    def test_a_strangers_photo_under_a_name_is_told_of(self):
        self.make_people("Ada", "Bob")
        self.faceident("enroll", "g.db", "people")
        self.save("people/Ada/other.jpg", face(5))
        told = "people/Ada/other.jpg: it does not look like the other photo of Ada"
        [warning] = self.warnings("people/Ada/other.jpg", "--name", "Ada")
        self.assertIn(told, warning)
        self.assertIn(told, self.faceident("identify", "people", "people/Bob").stderr)

    def test_a_plain_second_face_is_told_of(self):
        self.save("near.jpg", row(face(0), face(1).resize((300, 300))))
        self.save("far.jpg", row(face(2).resize((70, 70)), face(3).resize((300, 300))))
        [warning] = self.warnings("near.jpg", "far.jpg")
        self.assertRegex(warning, "near.jpg: .*second face.*--face")
        self.assertEqual(self.warnings("near.jpg", "--face", 1, "--name", "Meant"), [])

    def test_a_flood_of_warnings_is_cut_short(self):
        for copy in range(14):
            self.save(f"people/copy {copy}.jpg", face(0))
        warnings = self.faceident("enroll", "g.db", "people").stderr
        self.assertEqual(warnings.count("look like one person"), 10)
        self.assertIn("and 3 more", warnings)

    def test_a_poor_photo_is_told_of(self):
        self.save("soft.jpg", galleries.soft(face(1)))
        [warning] = self.warnings("soft.jpg")
        self.assertIn("soft.jpg: the face is too blurred", warning)

    def test_a_name_goes_to_one_face(self):
        self.make_people("Ada", "Bob")
        self.save("q/blend.jpg", row(Image.blend(face(0), face(4), 0.3), face(0, 1)))
        self.save("q/mirror.jpg", row(face(0, 1).transpose(Image.FLIP_LEFT_RIGHT), face(0, 1)))
        blend, mirror = (photo["faces"] for photo in self.lines("identify", "people", "q"))
        # Either of a face and its reflection may be the better match.
        for faces in blend, sorted(mirror, key=lambda one: one["score"]):
            self.assertEqual([(one["status"], one["name"]) for one in faces],
                             [("uncertain", None), ("known", "Ada")])
            self.assertGreater(faces[0]["score"], 3)


class PoorPictures(TestCase):
    # The mesh fits 100, 32 and 99 well even when they are upside down.
    ENROLLED = 2, 12, 22, 42, 100
    STRANGERS = 32, 99, *range(3, 12), *range(117, 131)

    @support.needs_data("london")
    def test_faces_are_stood_upright(self):
        for number in self.ENROLLED:
            self.save(f"people/{number}.jpg", london(number, "neutral").rotate(180))
            self.save(f"own/upright/{number}.jpg", london(number, "smiling"))
            self.save(f"own/over/{number}.jpg", london(number, "smiling").rotate(180))
        for number in self.STRANGERS:
            self.save(f"others/{number}.jpg", london(number, "smiling").rotate(180))
        self.assertEqual(self.outcomes("people", "own"), {"right": 2 * len(self.ENROLLED)})
        self.assertEqual(self.outcomes("people", "others")["wrong"], 0)

    @support.needs_data("london")
    def test_blurred_copies_in_a_gallery_lend_no_names(self):
        for kind, spoil in enumerate([lambda p: with_detail(p, 14), lambda p: shaken(p, 20)]):
            for number in self.ENROLLED:
                self.save(f"people/{number}/sharp.jpg", london(number, "neutral"))
                self.save(f"people/{number}/{kind}.jpg", spoil(london(number, "neutral")))
            for number in self.STRANGERS:
                self.save(f"others/{kind}/{number}.jpg", spoil(london(number, "smiling")))
        self.run_program("sh", "-c", "faceident enroll g.db people || : some may be refused")
        self.assertGreater(sum(map(len, self.photos_by_name().values())), 2 * len(self.ENROLLED))
        self.assertEqual(self.outcomes("g.db", "others")["wrong"], 0)

    @support.needs_data("london", "mfr2")
    def test_an_enrolled_person_who_is_seen_poorly_is_no_stranger(self):
        for number in self.ENROLLED:
            self.save(f"people/{number}.jpg", london(number, "neutral"))
            probe = london(number, "smiling")
            self.save(f"frames/{number}.jpg", probe.resize((336, 336)))
            self.save(f"own/smeared/{number}.jpg", shaken(probe, 30))
            self.save(f"own/soft/{number}.jpg", probe.filter(ImageFilter.GaussianBlur(10)))
            self.run_program("ffmpeg", "-i", f"frames/{number}.jpg", "-crf", 42, f"{number}.mkv")
            self.run_program("ffmpeg", "-i", f"{number}.mkv", f"own/{number}.png")
        self.assertLessEqual(set(self.outcomes("people", "own")), {"right", "uncertain"})
        masked = self.outcomes(support.DATA / "mfr2/bare", support.DATA / "mfr2/masked",
                               own=lambda path: path.parent.name)
        self.assertLessEqual(set(masked), {"right", "uncertain"})

    @support.needs_data("pointing")
    def test_nor_is_one_who_is_seen_from_above(self):
        above = self.outcomes(support.DATA / "pointing/frontal",
                              *support.DATA.glob("pointing/turned/*/tilt-[36]0_pan+0.jpg"),
                              *support.DATA.glob("pointing/turned/*/tilt-30_pan-[34]*.jpg"),
                              own=lambda path: path.parent.name)
        self.assertLessEqual(set(above), {"right", "uncertain"})


if __name__ == "__main__":
    support.main()
