"""A gallery that a release wrote opens, whole, in every later one.

format-1.db is release 0.1.0's: eight people of the London set with two photos each, of whom the
first was renamed and the second erased, and a trained `dsf` model."""

import shutil

import support

PEOPLE = {number: "Zoë" if number == 1 else f"Person {number:03}" for number in (1, *range(3, 9))}
ERASED, STRANGER = 2, 9


def photo(number):
    return support.DATA / "london" / f"{number:03}" / "smiling.jpg"


class Format1(support.TestCase):
    def setUp(self):
        super().setUp()
        shutil.copyfile(support.DATA / "format-1.db", self.scratch / "old.db")

    def lines(self, command, *words):
        return support.json_lines(self.faceident(command, "--json", "old.db", *words).stdout)

    def assert_whole(self, people):
        self.assertCountEqual(people, [
            {"id": number, "name": name, "photos": [
                {"id": 2 * number - 1, "file": f"p/Person {number:03}/neutral.jpg"},
                {"id": 2 * number, "file": f"p/Person {number:03}/smiling.jpg"}]}
            for number, name in PEOPLE.items()])

    def identify(self, numbers, *options):
        return [[(face["id"], face["name"]) for face in line["faces"]]
                for line in self.lines("identify", *map(photo, numbers), *options)]

    @support.needs_data("format-1.db")
    def test_people_keep_their_ids_and_photos(self):
        self.assert_whole(self.lines("list"))
        self.assertNotIn("damage", [line["finding"] for line in self.lines("check")])

    @support.needs_data("format-1.db", "london")
    def test_they_are_named_and_nobody_else_is(self):
        """Its `dsf` model has five dimensions, too few to be as sure as the default rate asks."""
        for matcher, rate in ("fused", 0.001), ("parts", 0.001), ("union", 0.001), ("dsf", 0.05):
            with self.subTest(matcher):
                self.assertEqual(self.identify([*PEOPLE, ERASED, STRANGER], "--matcher", matcher,
                                               "--false-alarm-rate", rate),
                                 [[person] for person in PEOPLE.items()] + 2 * [[(None, None)]])
        self.assert_whole(self.lines("list"))

    @support.needs_data("format-1.db", "london")
    def test_it_takes_a_newcomer_and_reuses_no_id(self):
        enrolled, = self.lines("enroll", photo(STRANGER), "--name", "New")
        self.assertGreater(enrolled["id"], max(PEOPLE))
        self.assert_whole([person for person in self.lines("list") if person["name"] != "New"])
        self.assertEqual(self.identify([1, STRANGER]), [[(1, "Zoë")], [(enrolled["id"], "New")]])


if __name__ == "__main__":
    support.main()
