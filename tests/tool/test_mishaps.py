"""Enrolment on a machine that is killed, full, shared or short of handles."""

import os
import random
import resource
import subprocess
import time
import unittest

import galleries
import support

# The core's own suite kills a writer 100 times. Set this to do as much to the whole command.
KILLS = int(os.environ.get("FACEIDENT_KILLS", 8))


def limit(which, value):
    return lambda: resource.setrlimit(which, (value, value))


class Mishaps(galleries.TestCase):
    def start(self, *words):
        return subprocess.Popen(["faceident", "enroll", "--json", *words], cwd=self.scratch,
                                stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)

    def assert_kept(self, reported, gallery="g.db"):
        kept = {(name, photo) for name, photos in self.photos_by_name(gallery).items()
                for photo in photos}
        self.assertLessEqual({(line["name"], line["photo"]) for line in reported}, kept)
        self.assertNotIn("damage", [line["finding"] for line in self.lines("check", gallery)])

    def test_kill_loses_nothing_that_was_reported(self):
        self.make_people(*"ABCD", takes=2)
        rand = random.Random(1)
        start = time.monotonic()
        self.faceident("enroll", "timing.db", "people")
        seconds = time.monotonic() - start
        for i in range(KILLS):
            with self.start(f"{i}.db", "people") as enroll:
                while not (self.scratch / f"{i}.db").exists():
                    time.sleep(0.001)
                time.sleep(rand.uniform(0, seconds))
                enroll.kill()
                self.assert_kept(support.json_lines(enroll.stdout.read()), f"{i}.db")
        self.faceident("enroll", "0.db", "people")
        self.assertEqual(self.photos_by_name("0.db"), self.photos_by_name("timing.db"))

    def test_a_full_disk_loses_nothing_that_was_reported(self):
        self.make_people(*"ABCDEF", takes=2)
        done = self.faceident("enroll", "g.db", "people", "--json", status=1, restore_signals=False,
                              preexec_fn=limit(resource.RLIMIT_FSIZE, 150000))
        self.assertRegex(done.stderr, r"g\.db: ")
        reported = support.json_lines(done.stdout)
        self.assertIn(len(reported), range(1, 12))
        self.assert_kept(reported)
        self.faceident("enroll", "g.db", "people")
        self.assertEqual([len(photos) for photos in self.photos_by_name().values()], [2] * 6)

    def test_writers_at_once_all_succeed(self):
        self.make_people(*"ABCDEF", takes=2)
        writers = [self.start("g.db", "people"), self.start("g.db", "people"),
                   self.start("g.db", support.HOPPER)]
        reported = [line for one in writers for line in support.json_lines(one.communicate()[0])]
        self.assertEqual([one.returncode for one in writers], [0, 0, 0])
        self.assertEqual(sum(line["status"] == "enrolled" for line in reported), 13)
        self.assert_kept(reported)

    def test_photos_and_depth_cost_no_handles(self):
        handles = 16 + os.cpu_count()
        self.make_people("Ada", takes=1)
        photo = (self.scratch / "people/Ada/0.jpg").read_bytes()
        folder = self.scratch / "people/Ada"
        for i in range(2 * handles):
            folder /= "d"
            folder.mkdir()
            (folder / "photo").write_bytes(photo + bytes(i + 1))
        enrolled = self.lines("enroll", "g.db", "people",
                              preexec_fn=limit(resource.RLIMIT_NOFILE, handles))
        self.assertEqual([line["status"] for line in enrolled], ["enrolled"] * (2 * handles + 1))


if __name__ == "__main__":
    unittest.main()
