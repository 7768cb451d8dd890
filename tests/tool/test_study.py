"""faceident evaluate, train and explain."""

import csv
import html.parser
import json
import unittest

from PIL import Image

import galleries
import peers
import support

NAMES = ["Ada", "<b>x", "Zoë", "O'Neil \"J\"", "민수", "a&b", "G", "H"]
METHODS = ["fused", "parts", "union", "dsf", "pum", "cosine", "cosine-equal", "oracle", "lda",
           "kda-poly", "kda-gauss"]


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs


class Evaluate(galleries.TestCase):
    def evaluate(self, *words, probes="people", **options):
        return self.lines("evaluate", "--gallery", "people", "--probes", probes, *words, **options)

    def test_every_method_finds_other_takes(self):
        self.make_people(*NAMES, takes=3)
        for person, name in enumerate(NAMES):
            self.save(f"probes/{name}.jpg", galleries.face(person, 3))
        self.save("strangers/s.jpg", galleries.face(len(NAMES)))
        rows = self.evaluate("--matcher", ",".join(METHODS), "--strangers", "strangers",
                             probes="probes")
        self.assertEqual([row["matcher"] for row in rows], METHODS)
        for row in rows:
            figures = row["rank1"], row["probes"], row["strangers"], row["strangers_named"]
            self.assertEqual(figures, (1, len(NAMES), 1, 0), row)

    def test_draws_are_seeded_saved_and_never_probe_their_own_photo(self):
        self.make_people(*NAMES[:4], takes=3)
        self.save("people/Single.jpg", galleries.face(5))
        for person in (6, 7):
            self.save(f"fill/{person}.jpg", galleries.face(person))
        words = ("--matcher=union", "--enrolled=2", "--draws=5", "--fill=fill", "--fill-to=3",
                 "--occlusion=scarf", "--false-alarm-rate=0.1,0.01", "--save=saved")
        rows = self.evaluate(*words)
        self.assertEqual([(row["enrolled"], row["probes"], row["strangers"]) for row in rows],
                         [(3, 5 * 2 * 2, 5 * (2 * 3 + 1))] * 2)

        trials = json.loads((self.scratch / "saved/trials.json").read_text("utf-8"))
        drawn = [[trials["photos"][i]["name"] for i in draw] for draw in trials["draws"]]
        for names in drawn:
            self.assertLess(set(names[:2]), set(NAMES))
            self.assertIn(names[2], ["6", "7"])
        self.assertGreater(len({frozenset(names) for names in drawn}), 1)
        for photo in trials["photos"][:13]:
            with Image.open(self.scratch / "saved/scarf" / photo["probe"]) as picture:
                self.assertEqual(picture.size, (200, 200))

        self.assertEqual(self.evaluate(*words), rows)
        self.evaluate(*words, "--seed=2")
        self.assertNotEqual(json.loads((self.scratch / "saved/trials.json").read_bytes()), trials)

    def test_missed_faces_are_errors_and_unreadable_files_are_refused(self):
        self.make_people("Ada", "Bo")
        self.save("probes/Ada/1.jpg", galleries.face(0, 1))
        self.save("probes/Ada/2.jpg", Image.new("RGB", (200, 200), "grey"))
        (row,) = self.evaluate("--matcher=union", probes="probes")
        self.assertEqual((row["rank1"], row["missed"], row["strangers_named"]), (0.5, 0.5, None))

        (self.scratch / "probes/Ada/3.jpg").write_bytes(b"not a photo")
        self.assertEqual(self.evaluate("--matcher=union", probes="probes", status=1), [row])

        self.save("people/Ada/0.jpg", Image.new("RGB", (200, 200), "grey"))
        for row in self.evaluate("--matcher=union,pum", probes="probes", status=1):
            self.assertEqual((row["rank1"], row["probes"]), (0, 2))

    def test_report_needs_no_other_file_and_keeps_names_as_text(self):
        self.make_people(*NAMES[:6], takes=2)
        self.evaluate("--matcher=union,cosine", "--occlusion=none,mask", "--enrolled=3",
                      "--draws=4", "--report=r.html")
        page = Page((self.scratch / "r.html").read_text("utf-8"))
        self.assertLessEqual({"table", "svg", "polyline", "img", "figure"}, page.tags)
        self.assertFalse({"b", "script", "link"} & page.tags)
        self.assertIn(("alt", "<b>x"), page.attributes)
        self.assertLessEqual({value for key, value in page.attributes if key == "alt"}, set(NAMES))
        self.assertEqual({value[:15] for key, value in page.attributes if key in ("src", "href")},
                         {"data:image/jpeg"})

    def test_groups_break_the_figures_down(self):
        self.make_people(*NAMES[:4], takes=2)
        self.save("people/Ada/1.jpg", Image.new("RGB", (200, 200), "grey"))
        self.save("strangers/S.jpg", galleries.face(5))
        (self.scratch / "labels").mkdir()
        words = "--matcher=union", "--first-photos", "--strangers=strangers"
        table = [["who", "age", "team"], ["Ada", "10-19", "<i>"], ["<b>x", "10-19", 'a, "b"'], [],
                 ["../people/Zoë/1.jpg", "3-9", "<i>"], ["S.jpg", "3-9"], ["Absent", "70", "c"]]
        for dialect in {}, {"delimiter": ";"}, {"delimiter": "\t", "lineterminator": "\n"}:
            with open(self.scratch / "labels/g.csv", "w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file, **dialect).writerows(table)
            rows = self.evaluate(*words, "--groups=labels/g.csv", "--report=r.html")
            self.assertEqual(
                [(row["group_by"], row["group"], row["probes"], row["strangers"], row["rank1"])
                 for row in rows],
                [(None, None, 4, 1, 0.75),
                 ("age", "", 1, 0, 1), ("age", "3-9", 1, 1, 1), ("age", "10-19", 2, 0, 0.5),
                 ("team", "", 1, 1, 1), ("team", "<i>", 2, 0, 0.5), ("team", 'a, "b"', 1, 0, 1)])
        self.assertIn("<td>team: &lt;i&gt;</td>", (self.scratch / "r.html").read_text("utf-8"))

        (self.scratch / "bare.csv").write_text("Ada,x\n")
        done = self.faceident("evaluate", "--gallery=people", "--probes=people", *words,
                              "--groups=bare.csv")
        self.assertRegex(done.stdout, r"\ncolumn 2: x +union +none +0.001 +0.0 ")

    def test_groups_that_cannot_be_read_are_explained(self):
        self.make_people("Ada", takes=2)
        for contents, reason in [(b"", "a comma"), (b"Ada x\n", "a comma"),
                                 (b"name,age\nBo,3\n", "none of these people"),
                                 (b"Ada,3\nAda,4\n", "two rows"), (b'a,b\nAda,"3\n', "row 2"),
                                 ("Ada,3".encode("utf-16"), "UTF-8")]:
            (self.scratch / "g.csv").write_bytes(contents)
            done = self.faceident("evaluate", "--gallery=people", "--probes=people",
                                  "--groups=g.csv", status=2)
            self.assertRegex(done.stderr, f"g.csv: .*{reason}")

    def test_wrong_usage_and_impossible_requests_are_explained(self):
        self.make_people("Ada", "Bo", takes=2)
        (self.scratch / "empty").mkdir()
        for words, status, reason in [
            ("--matcher=best", 2, "kda-gauss"),
            ("--matcher=union:M=1", 2, "M="),
            ("--matcher=dsf:keep=0", 2, "keep"),
            ("--matcher=dsf", 2, "--train"),
            ("--matcher=lda --train=people", 1, "too few photos"),
            ("--occlusion=patch-49", 2, "patch-48"),
            ("--degrade=foggy", 2, "shrunk-N"),
            ("--false-alarm-rate=1", 2, "below 1"),
            ("--draws=0", 2, "--draws"),
            ("--fill=people", 2, "--fill-to"),
            ("--enrolled=3", 1, "has 2 people"),
            ("--photos=2", 1, "its own probe"),
            ("--strangers=empty", 1, "no photos"),
            ("--strangers=people/Ada/0.jpg", 1, "not a folder"),
            ("--matcher=union --report=nowhere/r.html", 1, "nowhere"),
            ("--groups=missing.csv", 1, "missing.csv"),
            ("--report=people/Ada/0.jpg", 2, "overwrite"),
            ("--matcher=union --save=people/Ada/0.jpg", 1, "0.jpg"),
        ]:
            done = self.faceident("evaluate", "--gallery=people", "--probes=people", *words.split(),
                                  status=status)
            self.assertIn(reason, done.stderr)

    @support.needs_data("london")
    def test_strangers_who_share_an_occluder_stay_strangers(self):
        people = sorted((support.DATA / "london").iterdir())
        self.link("train", people[0::2])
        self.link("people", people[1::2])
        for row in self.evaluate("--matcher=union,dsf", "--train=train", "--cover-enrolled",
                                 "--occlusion=none,scarf", "--enrolled=5", "--draws=40",
                                 "--false-alarm-rate=0.01"):
            self.assertLessEqual(row["strangers_named"], 0.01, row)
            self.assertGreater(row["rank1"], 0.85, row)

    @support.needs_data("london", "orl", "lfw/fit")
    def test_the_papers_matchers_name_most_of_those_whom_they_could_within_the_rate(self):
        self.link("train", [person for person in sorted((support.DATA / "lfw/fit").iterdir())[:700]
                            if len(list(person.iterdir())) > 1])
        self.link("london", sorted((support.DATA / "london").iterdir())[1::2])
        for people, words in [("london", "--matcher=union,dsf --train=train --enrolled=20"),
                              (support.DATA / "orl", "--matcher=union --aligned --enrolled=20")]:
            for row in self.lines("evaluate", "--gallery", people, "--probes", people, "--draws=40",
                                  "--false-alarm-rate=0.01", *words.split()):
                self.assertLessEqual(row["strangers_named"], 0.01, row)
                self.assertGreater(row["named"], max(2 / 3 * row["named_at_measured"], 0.25), row)


class Train(galleries.TestCase):
    def best(self, photo):
        (line,) = self.lines("identify", "g.db", photo, "--matcher=dsf", "--top=1")
        return line["faces"][0]["candidates"][0]["name"]

    def test_model_outlives_enrolment_and_removal(self):
        self.make_people(*NAMES, takes=3)
        self.faceident("enroll", "g.db", "people")
        done = self.faceident("identify", "g.db", "people", "--matcher=dsf", status=1)
        self.assertRegex(done.stderr, "`faceident train '.*/g.db'`")
        done = self.faceident("identify", "people", "people", "--matcher=dsf", status=1)
        self.assertRegex(done.stderr, "`faceident enroll people.db '.*/people'`.*faceident train")
        (summary,) = self.lines("train", "g.db", "--keep=0.7", "--lambda=0.2")
        self.assertEqual((summary["people"], summary["references"]), (8, 24))

        self.faceident("enroll", "g.db", self.save("Late.jpg", galleries.face(9)))
        late = self.save("late-again.jpg", galleries.face(9, 2))
        self.assertEqual(self.best(late), "Late")
        self.faceident("remove", "g.db", "Zoë")
        self.assertNotIn("Zoë".encode(), (self.scratch / "g.db").read_bytes())
        self.assertEqual(self.best(late), "Late")
        self.assertEqual(self.best("people/Ada/1.jpg"), "Ada")

    def test_too_few_photos_get_the_command_that_helps(self):
        self.make_people("Ada", "Bo")
        self.faceident("enroll", "g.db", "people")
        self.assertIn("--from DIR", self.faceident("train", "g.db", status=1).stderr)
        self.faceident("train", "people", status=1)
        self.faceident("train", "g.db", "--keep=2", status=2)

        for person in range(2, 9):
            for take in range(3):
                self.save(f"others/{person}/{take}.jpg", galleries.face(person, take))
        (summary,) = self.lines("train", "g.db", "--from=others", "--references=others/2")
        self.assertEqual((summary["photos"], summary["references"]), (21, 3))
        self.faceident("train", "g.db", "--from=others")
        self.assertEqual(self.best("people/Bo/0.jpg"), "Bo")


class Calibrate(galleries.TestCase):
    """tests/stress/calibrate.py takes it to the end."""

    def test_refusals_name_their_cause_and_write_nothing(self):
        self.make_people("Ada", "Bo", takes=2)
        for network, reason in ((peers.SECOND_RECOGNISER, "too few photos"),
                                (support.HOPPER, "ONNX"), ("missing.onnx", "missing.onnx")):
            done = self.faceident("calibrate", "--network", network, "--from=people",
                                  "--output=mine", status=1)
            self.assertIn(reason, done.stderr)
        self.faceident("calibrate", "--from=people", status=2)
        self.assertFalse((self.scratch / "mine").exists())


def count_red(path):
    with Image.open(path) as picture:
        return sum(r > g + 50 for r, g, _ in picture.convert("RGB").getdata())


class Explain(galleries.TestCase):
    def test_agrees_with_identify(self):
        self.make_people(*NAMES[:4])
        photo = self.save("two.jpg", galleries.row(galleries.face(0, 1), galleries.face(1, 1)))
        for matcher in "fused", "parts", "union":
            words = "people", photo, f"--matcher={matcher}", "--top=3"
            (identified,) = self.lines("identify", *words)
            (explained,) = self.lines("explain", *words, "--face=2", "--output=e.png")
            self.assertEqual(explained["faces"], identified["faces"][1:])
            self.assertEqual(explained["faces"][0]["candidates"][0]["name"], NAMES[1])

    def test_covered_parts_are_marked(self):
        self.make_people("Ada")
        covered = galleries.face(0)
        covered.paste((255, 255, 255), (50, 135, 150, 200))
        for name, picture in ("bare", galleries.face(0)), ("covered", covered):
            self.faceident("explain", "people", self.save(f"{name}.jpg", picture),
                           "--matcher=union", f"--output={name}.png")
        self.assertEqual(count_red(self.scratch / "bare.png"), 0)
        self.assertGreater(count_red(self.scratch / "covered.png"), 2000)

    def test_refusals_write_nothing(self):
        self.make_people("Ada")
        photo = self.scratch / "people/Ada/0.jpg"
        before = photo.read_bytes()
        self.faceident("explain", "people", photo, status=2)
        self.faceident("explain", "people", photo, "--output", photo, status=2)
        self.faceident("explain", "people", photo, "--output=e.png", "--face=2", status=1)
        self.faceident("explain", "people", support.NO_FACE, "--output=e.png", status=1)
        self.assertEqual(photo.read_bytes(), before)
        self.assertFalse((self.scratch / "e.png").exists())

    def test_no_photo_or_gallery_is_written_over(self):
        self.make_people("Ada")
        (self.scratch / "people/Ada/0.jpg").rename(self.scratch / "people/Ada/0.png")
        self.faceident("enroll", "g.db", "people")
        for gallery, output in [("people", "people/Ada/0.png"), ("people", "g.db"),
                                ("g.db", "g.db")]:
            before = (self.scratch / output).read_bytes()
            self.faceident("explain", gallery, support.HOPPER, "--output", output, status=2)
            self.assertEqual((self.scratch / output).read_bytes(), before)
        for _ in range(2):
            self.faceident("explain", "people", support.HOPPER, "--output=e.PNG")


if __name__ == "__main__":
    unittest.main()
