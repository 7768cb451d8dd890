"""Histories from the command: index, visits, groups, enroll --history and forget."""

import contextlib
import csv
import fractions
import io
import os
import re
import resource
import shutil
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time
import unittest
import zlib
from pathlib import Path

from PIL import Image

import footage
import galleries
import support
from galleries import face, row
from videos import ffmpeg

RATE = 30000 / 1001
NAMES = ['=Zoë "G", <b>&amp; {\\an8} --> |D:9', "Bob"]

# Who is on the left and on the right in each second.
SCRIPTS = {
    "party.mp4": [(0, 1), (None, None), (None, None), (None, 0), (None, 0), (2, None)],
    "more/walk.mkv": [(None, None), (1, None)],
    "more/talk.ts": [(0, None)],
}
FACTS = ["-timecode", "09:59:58;00", "-metadata", "creation_time=2020-05-06T07:08:09Z"]

folder = tempfile.TemporaryDirectory(prefix="faceident-test-")
VIDEOS = Path(folder.name) / "videos"


def setUpModule():
    unittest.enterModuleContext(folder)
    (VIDEOS / "more").mkdir(parents=True)
    wall = Image.new("RGB", (200, 200), "grey")
    for take, (name, script) in enumerate(SCRIPTS.items()):
        for second, people in enumerate(script):
            row(*(wall if one is None else face(one, take) for one in people)).save(
                f"{folder.name}/{take}-{second}.bmp")
        ffmpeg(folder.name, "-r", 1, "-i", f"{take}-%d.bmp", "-vf", "fps=30000/1001", "-pix_fmt",
               "yuv420p", "-preset", "veryfast", *(FACTS if take == 0 else []), VIDEOS / name)
        os.utime(VIDEOS / name, (0, 1640995200 + take * 86400 + 43200))


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class TestCase(galleries.TestCase):
    def new_history(self):
        return "h.db"

    def setUp(self):
        super().setUp()
        shutil.copytree(VIDEOS, self.scratch / "videos")
        self.history = self.new_history()

    def index(self, *paths, **options):
        return {line["file"]: line.get("status", "refused")
                for line in self.lines("index", self.history, *paths or ["videos"], **options)}

    def visits(self, *words):
        return self.lines("visits", self.history, *words)

    def name_groups(self):
        """Names the two who open the party, and returns the visits of the first."""
        self.save("first.jpg", face(0, 3))
        firsts = self.visits("--like", "first.jpg")
        groups = [visit["group"] for visit in self.visits("--source", "videos/party.mp4")[:2]]
        groups.sort(key=lambda group: group != firsts[0]["group"])
        for name, group in zip(NAMES, groups):
            self.faceident("enroll", "g.db", "--history", self.history, "--group", group,
                           f"--name={name}")
        return firsts


class Rules(TestCase):
    """test_postgresql.py runs these on a server."""

    def test_from_videos_to_names(self):
        (self.scratch / "videos/notes.txt").write_text("not a video")
        self.assertEqual(self.index(), {f"videos/{name}": "indexed" for name in SCRIPTS})
        groups = self.lines("groups", self.history, "--sheet", "sheet.png")
        self.assertEqual([(one["name"], one["visits"], one["sources"]) for one in groups],
                         [(None, 3, 2), (None, 2, 2), (None, 1, 1)])
        with Image.open(self.scratch / "sheet.png") as sheet:
            self.assertGreater(len(set(sheet.crop((330, 20, 450, 140)).getdata())), 100)

        firsts = self.name_groups()
        named = self.visits("--gallery", "g.db", f"--name={NAMES[0]}")
        self.assertEqual([one["visit"] for one in named], [one["visit"] for one in firsts])
        self.assertEqual(list(named[0]), ["visit", "source", "start", "end", "time", "status",
                                          "name", "score", "group"])
        for visit, (source, start, end) in zip(named, [
                ("party.mp4", 0, 1), ("party.mp4", 3, 5), ("more/talk.ts", 0, 1)], strict=True):
            self.assertEqual((visit["source"], visit["status"], visit["time"]),
                             (f"videos/{source}", "known", None))
            self.assertAlmostEqual(visit["start"], start, delta=0.45)
            self.assertAlmostEqual(visit["end"], end, delta=0.45)

        self.faceident("rename", "g.db", "Bob", "Robert")
        self.assertEqual([one["name"] for one in
                          self.lines("groups", self.history, "--gallery", "g.db")],
                         [NAMES[0], "Robert", None])
        self.assertIn("Robert", self.faceident("visits", self.history, "--gallery=g.db").stdout)

        for dates, count in ((["--until", "2021-01-01"], 4), (["--since", "2022-01-01"], 2),
                             (["--since=2020-05-06T07:08:11Z", "--until=2020-05-06T07:09Z"], 2),
                             (["--since", "2020-05-06", "--until", "2020-05-06"], 4)):
            self.assertEqual(len(self.lines("visits", self.history, *dates,
                                            env={**os.environ, "TZ": "UTC"})), count, dates)

    def test_index_skips_what_it_has_and_follows_changes(self):
        self.index()
        before = self.visits()
        (self.scratch / "videos/party.mp4").rename(self.scratch / os.fsdecode(b"videos/f\xeate"))
        shutil.copy(self.scratch / "videos/more/talk.ts", self.scratch / "videos/a.ts")
        self.assertEqual(self.index(), {
            "videos/a.ts": "skipped", "videos/f\ufffdte": "moved",
            "videos/more/talk.ts": "skipped", "videos/more/walk.mkv": "skipped"})
        self.assertEqual(self.visits(), [
            {**one, "source": one["source"].replace("party.mp4", "f\ufffdte")} for one in before])

        ffmpeg(self.scratch, "-i", VIDEOS / "more/walk.mkv", "-t", 0.5, "videos/more/walk.mkv")
        self.assertEqual(self.index()["videos/more/walk.mkv"], "indexed")
        self.assertEqual(self.visits("--source", self.scratch / "videos/more/walk.mkv"), [])

    def test_forget(self):
        self.index()
        self.name_groups()
        stranger = self.lines("groups", self.history)[2]["group"]
        for words, erased in ((["--group", stranger], 1), (["--gallery=g.db", "--name=Bob"], 2),
                              (["--until", "2021-01-01"], 2)):
            self.assertEqual(self.lines("forget", self.history, *words), [{"erased": erased}])
        self.assertEqual(set(self.index().values()), {"skipped"})
        self.assertEqual([one["source"] for one in self.visits()], ["videos/more/talk.ts"])
        self.faceident("forget", self.history, "--source", "./videos/more/talk.ts")
        self.assertEqual(self.lines("groups", self.history), [])
        self.assertEqual(self.index()["videos/more/talk.ts"], "indexed")

    def test_writers_at_once_store_each_visit_once(self):
        writers = [subprocess.Popen(["faceident", "index", self.history, "videos"],
                                    cwd=self.scratch, stdout=subprocess.DEVNULL,
                                    stderr=subprocess.DEVNULL) for _ in range(2)]
        self.assertEqual([one.wait() for one in writers], [0, 0])
        self.assertEqual([one["visits"] for one in self.lines("groups", self.history)], [3, 2, 1])


class Exports(TestCase):
    def export(self, kind, *words, source="videos/party.mp4"):
        text = self.faceident("visits", self.history, "--source", source, "--format", kind,
                              *words).stdout
        (self.scratch / f"out.{kind}").write_text(text)
        return text

    def read_edl(self, rate, timecode):
        """The seconds and the name of each marker."""
        script = support.SOURCES / "tests/support/read_edl.py"
        lines = self.run_program(sys.executable, script, "out.edl", rate, timecode).stdout
        day = 24 * 3600 * round(rate)
        return [(frames % day / rate, name) for frames, name in support.json_lines(lines)]

    def test_other_programs_read_the_same_times_and_names(self):
        self.index("videos/party.mp4")
        self.name_groups()
        visits = self.visits("--gallery", "g.db")
        labels = [one["name"] or f"Group {one['group']}" for one in visits]

        rows = list(csv.DictReader(io.StringIO(self.export("csv", "--gallery", "g.db"))))
        self.assertEqual([(one["visit"], float(one["start"]), float(one["end"]), one["name"])
                          for one in rows],
                         [(one["visit"], one["start"], one["end"],
                           re.sub("^=", "'=", one["name"] or "")) for one in visits])

        for kind in "srt", "vtt":
            self.export(kind, "--gallery", "g.db")
            probe = self.run_program("ffprobe", "-v", "error", "-of", "csv=p=0", "-show_entries",
                                     "packet=pts_time,duration_time", f"out.{kind}").stdout
            times = [[float(time) for time in line.split(",")[:2]] for line in probe.split()]
            self.assertEqual([(start, round(start + length, 3)) for start, length in times],
                             [(one["start"], one["end"]) for one in visits])
            shown = ffmpeg(self.scratch, "-i", f"out.{kind}", "-f", "ass", "-").stdout.decode()
            shown = re.sub(r"\\([{}])|\{\}", r"\1", shown).replace("\u2060", "")
            self.assertCountEqual(re.findall(r"^Dialogue:(?:[^,]*,){9}(.*?)\r?$", shown, re.M),
                                  labels)

        text = self.export("edl", "--gallery", "g.db")
        markers = self.read_edl(RATE, "09:59:58;00")
        lengths = [int(frames) / RATE for frames in re.findall(r"\|D:(\d+)", text)]
        for (start, _), length, visit in zip(markers, lengths, visits[1:], strict=True):
            self.assertAlmostEqual(start, visit["start"], delta=0.002)
            self.assertAlmostEqual(length, visit["end"] - visit["start"], delta=0.002)
        labels = [label.replace("|", "\u00a6") for label in labels]
        self.assertEqual([name for _, name in markers], [", ".join(labels[:2]), *labels[2:]])

    def test_an_edl_has_the_rate_and_timecode_of_any_container(self):
        for name, rate, timecode in (("a.mov", "24000/1001", "23:59:59:23"),
                                     ("b.mkv", "60000/1001", "00:08:59;58"),
                                     ("c.mxf", "25", "01:02:03:04"), ("d.mp4", "50", None)):
            ffmpeg(self.scratch, "-ss", 0.9, "-t", 0.6, "-i", "videos/more/walk.mkv", "-r", rate,
                   "-q:v", 2, "-preset", "ultrafast",
                   *(["-timecode", timecode] if timecode else []), name)
            self.index(name)
            self.export("edl", source=name)
            (start, _), = self.read_edl(float(fractions.Fraction(rate)), timecode or "00:00:00:00")
            self.assertAlmostEqual(start, self.visits("--source", name)[0]["start"], delta=0.002,
                                   msg=name)
        self.assertIn(" 01:00:00:", self.export("edl", "--timecode=01:00:00:00", source="d.mp4"))
        self.assertIn("--source", self.faceident("visits", "h.db", "--format=srt", status=2).stderr)


class Mishaps(TestCase):
    def test_a_bad_file_is_reported_and_the_rest_go_on(self):
        (self.scratch / "videos/empty.mp4").touch()
        (self.scratch / "videos/junk.mkv").write_bytes(bytes(range(256)) * 40)
        (self.scratch / "videos/gone.avi").symlink_to("nowhere")
        os.mkfifo(self.scratch / "pipe.mp4")
        self.assertEqual(self.index("videos", "missing.mp4", "pipe.mp4", status=1), {
            **{f"videos/{name}": "indexed" for name in SCRIPTS},
            **{name: "refused" for name in ("videos/empty.mp4", "videos/junk.mkv",
                                            "videos/gone.avi", "missing.mp4", "pipe.mp4")}})

    def test_what_is_no_history_of_this_format_is_left_alone(self):
        self.faceident("enroll", "g.db", support.HOPPER)
        self.index("videos/more/talk.ts")
        with contextlib.closing(sqlite3.connect(self.scratch / "h.db")) as file:
            file.execute("PRAGMA user_version = 2")
        for name, words in ("g.db", "not a"), ("videos/party.mp4", "not a"), ("h.db", "format 2"):
            before = (self.scratch / name).read_bytes()
            for command, *rest in ["index", "videos"], ["visits"], ["forget", "--group=1"]:
                self.assertIn(words, self.faceident(command, name, *rest, status=1).stderr)
            self.assertEqual((self.scratch / name).read_bytes(), before)

    def test_mistakes(self):
        self.index("videos/more/talk.ts")
        for status, line in (
                (1, "visits new.db"), (1, "groups new.db"), (1, "forget new.db --group 1"),
                (1, "visits h.db --group 9"), (1, "forget h.db --source nowhere"),
                (1, f"visits h.db --like {support.NO_FACE}"), (1, "groups h.db --gallery new.db"),
                (1, "enroll new.db --history h.db --group 9 --name A"), (2, "forget h.db"),
                (2, "visits h.db --name A"), (2, "visits h.db --since today"),
                (2, "visits h.db --group 0"), (2, "visits h.db --format xml"),
                (2, "visits h.db --format edl --timecode 1"), (2, "groups h.db --sheet h.db"),
                (2, "enroll new.db --history h.db --group 1"),
                (2, "index new.db . --frame-rate=-1")):
            done = self.faceident(*line.split(), status=status)
            self.assertEqual((done.stdout, done.stderr[:11]), ("", "faceident: "), line)
        self.assertFalse((self.scratch / "new.db").exists())
        self.assertEqual(len(self.visits()), 1)

    def test_a_kill_loses_only_the_visits_under_way(self):
        ffmpeg(self.scratch, "-stream_loop", 3, "-i", "videos/party.mp4", "-c", "copy", "long.mp4")
        self.faceident("index", "whole.db", "long.mp4")
        with subprocess.Popen(["faceident", "index", "h.db", "long.mp4"], cwd=self.scratch,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as index:
            path = self.scratch / "h.db"
            while index.poll() is None and not (path.exists() and path.stat().st_size > 220000):
                time.sleep(0.002)
            index.kill()
        kept, whole = self.visits(), self.lines("visits", "whole.db")
        self.assertTrue(kept and all(visit in whole for visit in kept))
        self.index("long.mp4")
        self.assertEqual(self.visits(), whole)

    def test_a_full_disk_is_an_error_and_loses_nothing(self):
        self.index("videos/more/talk.ts")
        size = (self.scratch / "h.db").stat().st_size + 4096
        done = self.faceident("index", "h.db", "videos", status=1, restore_signals=False,
                              preexec_fn=limit_files(size))
        self.assertRegex(done.stderr, r"h\.db: ")
        self.assertEqual(len(self.visits()), 1)
        self.index()
        self.assertEqual(len(self.visits()), 6)


class Format1(TestCase):
    """history-format-1.sql has that format's tables, with rows of all but what faces give."""

    def make_portraits(self):
        """Grace Hopper's, from a gallery, in the layout that docs/history.md gives."""
        self.faceident("enroll", "g.db", support.HOPPER, "--name", "Grace")
        with contextlib.closing(sqlite3.connect(self.scratch / "g.db")) as gallery:
            packed, = gallery.execute("SELECT data FROM portraits").fetchone()
        mesh = struct.unpack_from("<1404f", packed, 12)
        small = (packed[:12] + struct.pack("<1404h", *(round(32 * value) for value in mesh))
                 + packed[12 + 4 * len(mesh):])
        return struct.pack("<I", len(small)) + small

    def test_it_opens_whole_and_its_templates_are_computed_again(self):
        portraits = self.make_portraits()
        self.faceident("enroll", "g.db", self.save("bob.jpg", face(0)), "--name", "Bob")
        with contextlib.closing(sqlite3.connect(self.scratch / "h.db")) as file, file:
            file.executescript(Path(__file__).with_name("history-format-1.sql").read_text())
            file.execute("INSERT INTO portraits (visit_id, crc, data) VALUES (1, ?, ?)",
                         (zlib.crc32(portraits), portraits))
        self.assertEqual([(one["source"], one["start"], one["end"], one["time"], one["name"],
                           one["group"]) for one in self.visits("--gallery", "g.db")], [
            ("clips/party.mp4", 12.5, 19, None, "Grace", 1),
            ("clips/party.mp4", 13, 14, None, "Bob", 2),
            ("door", 100, 101.5, "2026-05-31T18:30:00.000Z", "Grace", 1)])
        self.assertEqual(len(self.visits("--group", 3)), 2)
        self.assertIn(" 01:00:12:12 ", self.faceident(
            "visits", "h.db", "--source=clips/party.mp4", "--format=edl").stdout)

        ffmpeg(self.scratch, "-i", support.HOPPER, "-vf", "scale=256:300", "grace.mkv")
        self.index("grace.mkv", "videos/more/talk.ts")
        self.assertEqual([(one["group"], one["visits"]) for one in self.lines("groups", "h.db")],
                         [(1, 3), (2, 1), (4, 1)])


class Footage(TestCase):
    @support.needs_data("video/signers")
    def test_the_signers_are_five_groups(self):
        self.index(footage.SIGNERS)
        pairs = {(Path(one["source"]).parent, one["group"]) for one in self.visits()
                 if one["group"]}
        self.assertEqual([len(pairs), *(len(set(side)) for side in zip(*pairs))], [5, 5, 5])


class Camera(TestCase):
    def test_a_full_disk_is_a_warning_and_the_video_goes_on(self):
        line = ("gst-launch-1.0 filesrc location=videos/party.mp4 ! decodebin ! faceident ! "
                "faceidenthistory location=h.db ! faceidentlog ! fakesink").split()
        for size in 0, 130000:
            done = self.run_program(*line, restore_signals=False, preexec_fn=limit_files(size))
            self.assertRegex(done.stdout + done.stderr, r"WARNING.*faceidenthistory.*h\.db")
            self.assertEqual(done.stdout.count('"event":"left"'), 4)
        self.run_program(*line)
        self.assertEqual(len(self.visits("--since=2021-12-31", "--until=2022-01-03")), 4)

    def test_keep_days_reaches_a_cameras_visits_and_no_others(self):
        def play(source, *properties):
            self.run_program("gst-launch-1.0", "filesrc", *source.split(), "!", "faceident",
                             "source-id=door", "!", "faceidenthistory", "location=h.db",
                             *properties, "!", "fakesink")
            return [one["time"] is not None for one in self.visits()]

        film = "location=videos/more/talk.ts ! decodebin"
        camera = (f"location={self.save('face.jpg', face(0))} ! jpegdec ! "
                  "imagefreeze is-live=true num-buffers=3")
        play(camera)
        with contextlib.closing(sqlite3.connect(self.scratch / "h.db")) as file, file:
            file.execute("UPDATE visits SET time_us = time_us - 5 * 86400000000")
        self.assertEqual(play(film, "keep-days=1"), [False, True])
        self.assertEqual(play(camera, "keep-days=6"), [False, True, True])
        self.assertEqual(play(camera, "keep-days=4"), [False, True, True])


if __name__ == "__main__":
    support.main()
