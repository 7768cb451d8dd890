"""Using and managing a gallery: identify, list, rename, remove and check."""

import contextlib
import shutil
import sqlite3
import unittest

from PIL import Image

import galleries
import support
from galleries import face, row


class TestCase(galleries.TestCase):
    def new_gallery(self):
        return "g.db"

    def setUp(self):
        super().setUp()
        self.make_people("Ada", "Bob", "Cy", takes=2)
        self.gallery = self.new_gallery()
        self.faceident("enroll", self.gallery, "people")


class Rules(TestCase):
    """test_postgresql.py runs these on a server."""

    def test_a_file_and_its_folder_give_the_same_answers(self):
        self.save("q.jpg", row(*(face(person, 4) for person in range(5))))
        for matcher in "fused", "parts", "union":
            answers = [[(one["name"], [(c["name"], c["score"]) for c in one["candidates"]])
                        for one in self.lines("identify", gallery, "q.jpg", "--top", 3,
                                              "--matcher", matcher)[0]["faces"]]
                       for gallery in ("people", self.gallery, self.gallery)]
            self.assertEqual(len(answers[0]), 5)
            self.assertEqual(answers, answers[:1] * 3)

    def test_list(self):
        self.assertEqual(self.lines("list", self.gallery)[1], {"id": 2, "name": "Bob", "photos": [
            {"id": 3, "file": "people/Bob/0.jpg"}, {"id": 4, "file": "people/Bob/1.jpg"}]})
        self.assertRegex(self.faceident("list", self.gallery).stdout,
                         r"2 +Bob +4 +people/Bob/1.jpg")

    def test_rename(self):
        self.assertEqual(self.lines("rename", self.gallery, "Ada", "Zed"),
                         [{"name": "Zed", "was": "Ada"}])
        for names, reason in (("Bob", "Cy"), "already"), (("Ada", "X"), "nobody"):
            self.assertIn(reason, self.faceident("rename", self.gallery, *names, status=1).stderr)
        self.assertEqual(self.photos_by_name(self.gallery),
                         {"Bob": [3, 4], "Cy": [5, 6], "Zed": [1, 2]})
        self.assertEqual(self.names_in(self.gallery, "people/Ada"), ["Zed"] * 2)

    def test_merge(self):
        self.save("Bobby.jpg", face(1, 3))
        self.faceident("enroll", self.gallery, "Bobby.jpg", "people/Bob/0.jpg", "--name", "Bobby")
        for names, reason in ((("Bobby", "Rob"), 'nobody named "Rob"'),
                              (("Rob", "Bob"), 'nobody named "Rob"'),
                              (("Bob", " Bob"), "themselves")):
            self.assertIn(reason, self.faceident("merge", self.gallery, *names, status=1).stderr)
        self.assertEqual(self.lines("merge", self.gallery, "Bobby", "Bob"),
                         [{"name": "Bob", "merged": "Bobby"}])
        self.assertEqual(self.photos_by_name(self.gallery),
                         {"Ada": [1, 2], "Bob": [3, 4, 7], "Cy": [5, 6]})
        self.assertEqual(self.names_in(self.gallery, "Bobby.jpg"), ["Bob"])
        self.assertEqual(self.lines("check", self.gallery), [])

    def test_remove_and_ids_are_never_reused(self):
        for words in ("Bob", "--photo", 1), ("Nobody",):
            self.faceident("remove", self.gallery, *words, status=1)
        self.faceident("remove", self.gallery, "Bob", "--photo", 0, status=2)
        self.assertEqual(self.lines("remove", self.gallery, "Cy"), [{"name": "Cy", "erased": 2}])
        self.faceident("remove", self.gallery, "Bob", "--photo", 3)
        self.assertEqual(self.photos_by_name(self.gallery),
                         {"Ada": [1, 2], "Bob": [4]})
        self.faceident("remove", self.gallery, "Bob", "--photo", 4)
        self.assertEqual(self.names_in(self.gallery, "people"), ["Ada"] * 2 + [None] * 4)
        [again] = self.lines("enroll", self.gallery, "people/Cy/0.jpg", "--name", "Cy")
        self.assertEqual((again["id"], again["photo"]), (4, 7))


class Gallery(TestCase):
    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.scratch / "g.db")) as file, file:
            return file.execute(statement, values).fetchall()

    def test_identify_lists_faces_from_the_left_and_photos_in_order(self):
        self.save("q/1.jpg", row(face(2, 3), Image.open(support.HOPPER), face(0, 3)))
        shutil.copy(support.NO_FACE, self.scratch / "q/2.jpg")
        (self.scratch / "q/3.jpg").write_text("no photo")
        self.save("q/4/5.jpg", face(1, 3))
        group, logo, bad, bob = self.lines("identify", "g.db", "q", "--top", 2, status=1)
        self.assertEqual([(one["status"], one["id"], one["name"]) for one in group["faces"]],
                         [("known", 3, "Cy"), ("unknown", None, None), ("known", 1, "Ada")])
        self.assertEqual([len(one["candidates"]) for one in group["faces"]], [2, 2, 2])
        self.assertEqual(logo, {"file": "q/2.jpg", "faces": []})
        self.assertEqual(bad, {"file": "q/3.jpg", "error": "it is not a picture"})
        self.assertEqual(bob["faces"][0]["name"], "Bob")
        table = self.faceident("identify", "g.db", "q", status=1).stdout
        self.assertRegex(table, r"q/1.jpg +3 +\d+x\d+\+\d+\+\d+ +known +Ada")
        self.assertRegex(table, r"q/2.jpg .* no face")

    def test_templates_are_made_again_without_the_photos(self):
        made = self.sql("SELECT * FROM templates ORDER BY photo")
        (self.scratch / "people").rename(self.scratch / "moved")
        self.sql("UPDATE templates SET recipe = 'older' WHERE photo <= 2")
        self.sql("UPDATE templates SET data = zeroblob(length(data)) WHERE photo > 4")
        self.assertEqual(self.names_in("g.db", "moved"), ["Ada"] * 2 + ["Bob"] * 2 + ["Cy"] * 2)
        self.assertEqual(self.sql("SELECT * FROM templates ORDER BY photo"), made)

    def test_cached_templates_are_not_made_again(self):
        self.sql("UPDATE portraits SET data = x'00'")
        self.assertEqual(self.names_in("g.db", "people/Bob"), ["Bob"] * 2)

    def test_a_folder_with_nobody_is_a_warning_unless_it_has_photos(self):
        (self.scratch / "new").mkdir()
        self.assertIn("nobody", self.faceident("identify", "new", support.HOPPER).stderr)
        shutil.copy(support.NO_FACE, self.scratch / "new/Logo.jpg")
        done = self.faceident("identify", "new", support.HOPPER, status=1)
        self.assertRegex(done.stderr, "none of the 1 photos in .*new can be used")
        self.assertEqual(done.stdout, "")
        shutil.copy(support.HOPPER, self.scratch / "new/Grace.jpg")
        done = self.faceident("identify", "new", support.HOPPER, status=1)
        self.assertIn("Logo.jpg is skipped: no face", done.stderr)
        self.assertIn("Grace", done.stdout)

    def test_a_name_that_is_gone_is_not_in_the_file(self):
        self.faceident("remove", "g.db", "Bob")
        self.faceident("rename", "g.db", "Cy", "Cyril")
        self.faceident("merge", "g.db", "Cyril", "Ada")
        for name in b"Bob", b"Cyril":
            self.assertNotIn(name, (self.scratch / "g.db").read_bytes())

    def test_a_trained_model_forgets_the_same_faces_in_any_order(self):
        self.make_people("Ada", "Bob", "Cy", *"DEFGHIJK", takes=2)
        self.faceident("enroll", "g.db", "people")
        self.faceident("train", "g.db")
        self.faceident("identify", "g.db", "people/Cy", "--matcher", "dsf")
        self.faceident("rename", "g.db", "Bob", "Zed")
        file = self.scratch / "g.db"
        trained, models = file.read_bytes(), [self.sql("SELECT data FROM models")]
        removals = [("Ada", "--photo", 2), ("Zed",), ("H",)]
        for order in removals, removals[::-1]:
            file.write_bytes(trained)
            for words in order:
                self.faceident("remove", "g.db", *words)
            models.append(self.sql("SELECT data FROM models"))
            self.assertEqual(self.sql("SELECT DISTINCT matcher FROM templates"), [("fused",)])
            self.assertEqual(self.sql("SELECT * FROM model_faces WHERE name IN ('Bob', 'Zed', 'H')"
                                      " OR photo = 2"), [])
        whole, one, other = (model for [(model,)] in models)
        self.assertLess(len(one), len(whole))
        # The faces take up all but the start, where the weights do depend on the order.
        self.assertTrue(one[len(one) // 10:] == other[len(one) // 10:])
        [photo] = self.lines("identify", "g.db", "people/Cy/0.jpg", "--matcher", "dsf", "--top", 1)
        self.assertEqual(photo["faces"][0]["candidates"][0]["name"], "Cy")

    def test_check_gives_advice(self):
        self.assertEqual(self.lines("check", "g.db"), [])
        shutil.copy(support.HOPPER, self.scratch / "people/Ada/00 grace.jpg")
        self.save("people/Robert.jpg", face(1, 3))
        self.save("people/Soft.jpg", galleries.soft(face(3)))
        self.faceident("enroll", "g.db", "people")
        for gallery in "g.db", "people":
            odd, same, poor = self.lines("check", gallery)
            self.assertEqual((odd["finding"], odd["file"]),
                             ("odd-photo", "people/Ada/00 grace.jpg"))
            self.assertEqual((same["finding"], same["name"], same["other"]["name"]),
                             ("same-person", "Bob", "Robert"))
            self.assertEqual((poor["finding"], poor["name"]), ("poor-photo", "Soft"))

    def test_check_finds_damage(self):
        file = self.scratch / "g.db"
        whole = file.read_bytes()
        for table in "portraits", "templates":
            [(blob,)] = self.sql(f"SELECT data FROM {table} WHERE photo = 3")
            at = max(whole.find(blob[:32]), whole.find(blob[32:64]))
            file.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:])
            self.assertEqual([line["finding"] for line in self.lines("check", "g.db", status=1)],
                             ["damage"])
            file.write_bytes(whole)
        for damaged in whole[:len(whole) // 2], whole[:8192] + bytes(16384) + whole[24576:]:
            file.write_bytes(damaged)
            self.assertIn("damaged", self.faceident("check", "g.db", status=1).stderr)

    def every_subcommand(self, gallery):
        return [("list", gallery), ("check", gallery), ("identify", gallery, support.HOPPER),
                ("rename", gallery, "Ada", "Eve"), ("remove", gallery, "Ada"),
                ("enroll", gallery, support.HOPPER)]

    def test_a_mistyped_gallery_is_an_error_but_for_enroll(self):
        for words in self.every_subcommand("typo.db")[:-1]:
            self.assertRegex(self.faceident(*words, status=1).stderr, "no gallery at .*typo.db")
        self.assertFalse((self.scratch / "typo.db").exists())

    def test_another_file_is_refused_and_left_alone(self):
        self.sql("PRAGMA user_version = 2")
        shutil.copy(support.HOPPER, self.scratch / "photo.jpg")
        (self.scratch / "byte").write_text("\n")
        with contextlib.closing(sqlite3.connect(self.scratch / "other.db")) as other:
            other.executescript("CREATE TABLE people (name); PRAGMA user_version = 1")
        for name, reason in (("g.db", "format 2"), ("photo.jpg", "not a gallery"),
                             ("byte", "not a gallery"), ("other.db", "not a gallery")):
            file = self.scratch / name
            before = file.read_bytes(), file.stat().st_mode
            for words in self.every_subcommand(name):
                self.assertIn(reason, self.faceident(*words, status=1).stderr)
            self.assertEqual((file.read_bytes(), file.stat().st_mode), before)

    def test_a_folder_is_never_changed(self):
        for words in self.every_subcommand("people")[3:]:
            self.assertIn("faceident enroll people.db", self.faceident(*words, status=1).stderr)

    def test_any_path_names_a_private_file(self):
        (self.scratch / "empty").touch(0o644)
        for name in ":memory:", "file:x?mode=memory", "empty":
            self.faceident("enroll", name, support.HOPPER)
            self.assertEqual((self.scratch / name).stat().st_mode & 0o777, 0o600)
            self.assertEqual(list(self.photos_by_name(name)), ["grace_hopper"])

    def test_wrong_usage(self):
        for words in (("list",), ("rename", "g.db", "Ada"), ("enroll", "g.db"), ("frobnicate",),
                      ("enroll", "g.db", "people", "--face", 0),
                      ("enroll", "g.db", "people", "--face", 1, "--aligned"),
                      ("identify", "g.db", "people", "--top", -1),
                      ("identify", "g.db", "people", "--matcher", "best"),
                      ("identify", "g.db", "people", "--false-alarm-rate", 1)):
            self.faceident(*words, status=2)
        for command, *_ in self.every_subcommand(""):
            self.assertIn("--json", self.faceident(command, "--help").stdout)


if __name__ == "__main__":
    unittest.main()
