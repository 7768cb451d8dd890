"""The library from Python, through its typelib."""

import ctypes
import gc
import json
import math
import os
import re
import shlex
import sys
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import gi
from PIL import Image as Pillow

import support
import videos
from videos import Gst, NAME, PORTRAIT

gi.require_version("FaceIdent", "0")
from gi.repository import FaceIdent, Gio, GLib  # noqa: E402

BUILD = Path(os.environ["FACEIDENT_BUILD_DIR"])
HOPPER = str(support.HOPPER)
FRAME_NS = 40_000_000
# Her pupils, the tip of her nose and the corners of her mouth, model-labelled.
LANDMARKS = [(222, 190), (306, 187), (267, 238), (229, 281), (307, 277)]

# glibc now overwrites what is freed, so that a pointer which is kept too long reads nonsense.
M_PERTURB = -6
ctypes.CDLL(None).mallopt(M_PERTURB, 0xa5)


def hopper():
    return FaceIdent.Photo.load(HOPPER, 0).get_image()


def sample_of(description):
    pipeline = Gst.parse_launch(f"{description} ! appsink name=out")
    pipeline.set_state(Gst.State.PLAYING)
    sample = pipeline.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND)
    pipeline.set_state(Gst.State.NULL)
    return sample


def analyzer_of(gallery, **settings):
    params = FaceIdent.AnalyzerParams()
    for name, value in settings.items():
        setattr(params, name, value)
    analyzer = FaceIdent.Analyzer.new(params)
    if gallery:
        roster = FaceIdent.Roster.new(str(gallery), None, None)
        roster.wait(None)
        analyzer.set_roster(roster)
    return analyzer


def follow(analyzer, image, n_frames):
    """The result of each frame, and that of the end of the stream."""
    results = [analyzer.analyse_frame(FaceIdent.Frame.new(image, i * FRAME_NS))
               for i in range(n_frames)]
    return results + [analyzer.end_tracks()]


class TestCase(videos.TestCase):
    def setUp(self):
        super().setUp()
        self.people = self.scratch / "people"
        self.path = self.scratch / "people.db"
        self.gallery = FaceIdent.Gallery.open(str(self.path), FaceIdent.OpenMode.CREATE, None)

    def assert_fails(self, code, words, call, *arguments):
        with self.assertRaisesRegex(GLib.Error, words) as caught:
            call(*arguments)
        self.assertTrue(caught.exception.matches(FaceIdent.error_quark(), code), caught.exception)

    def assert_landmarks(self, face, wanted):
        self.assertTrue(face.has_landmarks)
        for found, point in zip(face.get_landmarks(), wanted, strict=True):
            self.assertLess(math.dist((found.x, found.y), point), 0.06 * face.box.w, point)


class Galleries(TestCase):
    def names(self):
        return [entry.name for entry in self.gallery.list()]

    def test_people_are_enrolled_renamed_merged_and_erased(self):
        photo = self.gallery.enroll_image(hopper(), "note", FaceIdent.EnrollParams.new("Amazing"))
        entry, = self.gallery.list()
        odd_name = self.people / os.fsdecode(b"\xff.jpg")
        odd_name.symlink_to(support.NO_FACE)
        taken, refused = self.gallery.enroll_paths([str(self.people)],
                                                   FaceIdent.EnrollParams.new(None))
        self.gallery.rename("Amazing", "Grace")
        self.assertEqual(self.names(), ["Grace", NAME])
        self.gallery.merge(NAME, "Grace")
        self.assertEqual(self.names(), ["Grace", "Grace"])
        self.assertEqual(self.gallery.remove("Grace", 0).n_erased, 2)
        self.assert_fails(FaceIdent.Error.NOT_FOUND, "Grace", self.gallery.remove, "Grace", 0)

        del self.gallery
        self.assertEqual((entry.name, entry.file, entry.photo_id), ("Amazing", "note", photo))
        self.assertEqual((taken.name, taken.error), (NAME, None))
        self.assertEqual(refused.file, str(odd_name))
        self.assertTrue(refused.error.message)

    def test_findings_keep_their_entries(self):
        (self.people / "Twin.jpg").symlink_to(support.HOPPER)
        gallery = FaceIdent.Gallery.open(str(self.people), FaceIdent.OpenMode.READ, None)
        progress = []
        finding, = gallery.list_findings(None, FaceIdent.DEFAULT_FALSE_ALARM_RATE,
                                         lambda done, total: progress.append((done, total)))
        del gallery
        self.assertEqual(finding.kind, FaceIdent.FindingKind.SAME_PERSON)
        self.assertEqual({finding.entry.name, finding.other.name}, {"Twin", NAME})
        self.assertEqual(progress[-1], (2, 2))

    def test_warnings_are_kept_from_photos_and_from_video(self):
        first, second, third = map(FaceIdent.EnrollParams.new, ["Grace", "Twin", "Triplet"])
        for params in first, second, third:
            params.keep_warnings()
        self.gallery.enroll_image(hopper(), None, first)
        self.assertEqual(first.take_warnings(), [])
        self.gallery.enroll_paths([HOPPER], second)
        warning, = second.take_warnings()
        self.assertEqual(second.take_warnings(), [])
        audition = FaceIdent.Audition.new(self.gallery, third)
        audition.add_frame(hopper(), 0)
        audition.enroll(None)
        self.assertTrue(third.take_warnings())
        del self.gallery, second
        self.assertEqual(warning.kind, FaceIdent.FindingKind.SAME_PERSON)
        self.assertEqual({warning.entry.name, warning.other.name}, {"Grace", "Twin"})

    def test_video_enrolment_outlives_its_arguments(self):
        self.gallery.enroll_image(hopper(), None, FaceIdent.EnrollParams.new("Twin"))
        params = FaceIdent.EnrollParams.new(NAME)
        params.keep_warnings()
        audition = FaceIdent.Audition.new(self.gallery, params)
        del self.gallery, params
        audition.add_frame(hopper(), FaceIdent.TIME_NONE)
        audition.enroll(None)
        self.assertIn(NAME, self.faceident("list", self.path).stdout)

    def test_roster_waits_and_warns(self):
        roster = FaceIdent.Roster.new(str(self.path), None, None)
        roster.wait_with_progress(Gio.Cancellable(), None)
        self.assertIn("nobody", roster.pop_warning().message)
        self.assertIsNone(roster.pop_warning())
        self.assert_fails(FaceIdent.Error.NOT_FOUND, "absent",
                          FaceIdent.Roster.new(str(self.scratch / "absent"), None, None).wait, None)


class Analysis(TestCase):
    def test_parts_of_a_result_outlive_it_and_its_analyzer(self):
        analyzer = analyzer_of(self.people, top=1, matcher="fused")
        result = analyzer.analyse_still(hopper(), False)
        line = json.loads(FaceIdent.json_photo(HOPPER, result))["faces"][0]
        box, parts = result.get_faces()[0].box, result.get_faces()[0].parts
        candidate, = result.get_faces()[0].get_candidates()
        eye = result.get_faces()[0].get_landmarks()[FaceIdent.Landmark.LEFT_EYE]
        face, = result.get_faces()
        nothing = analyzer.analyse_still(
            FaceIdent.Image.new(FaceIdent.Format.GRAY8, 64, 64, bytes(64 * 64)), False)
        del analyzer, result
        gc.collect()

        self.assertEqual((nothing.get_faces(), nothing.get_events()), ([], []))
        self.assertEqual((face.status, face.name), (FaceIdent.Status.KNOWN, NAME))
        self.assert_landmarks(face, LANDMARKS)
        del face
        self.assertEqual([box.x, box.y, box.w, box.h], line["box"])
        self.assertEqual((candidate.name, round(candidate.score, 3)), (NAME, line["score"]))
        self.assertLess(math.dist((eye.x, eye.y), LANDMARKS[0]), 12)
        self.assertGreater(parts.per_side, 0)

    def test_landmarks_are_those_of_the_picture_as_stored(self):
        stored = Pillow.open(HOPPER).transpose(Pillow.ROTATE_90)
        image = FaceIdent.Image.new(FaceIdent.Format.RGB, *stored.size, stored.tobytes())
        image.orientation = FaceIdent.Orientation.TURN_RIGHT
        analyzer = analyzer_of(None)
        for result in analyzer.analyse_still(image, False), follow(analyzer, image, 2)[1]:
            face, = result.get_faces()
            self.assert_landmarks(face, [(y, stored.height - x) for x, y in LANDMARKS])

    def test_landmarks_move_with_a_face(self):
        photo, analyzer = Pillow.open(HOPPER), analyzer_of(None)
        for i in range(12):
            part = photo.crop((6 * i, 0, 6 * i + 440, 440))
            image = FaceIdent.Image.new(FaceIdent.Format.RGB, *part.size, part.tobytes())
            face, = analyzer.analyse_frame(FaceIdent.Frame.new(image, i * FRAME_NS)).get_faces()
            self.assert_landmarks(face, [(x - 6 * i, y) for x, y in LANDMARKS])

    def test_events_outlive_the_stream(self):
        events = [event for result in follow(analyzer_of(self.people), hopper(), 4)
                  for event in result.get_events()]
        self.assertEqual([FaceIdent.event_type_name(event.type) for event in events],
                         ["appeared", "identified", "left"])
        self.assertEqual(len({event.visit for event in events}), 1)
        self.assertIsNone(events[0].portrait)
        self.assertEqual(json.loads(FaceIdent.json_event("door", events[2], None))["pts"], 0.12)
        face, portrait = events[2].face, events[2].portrait
        del events
        self.assertEqual(face.name, NAME)
        self.assertTrue(portrait.to_jpeg().get_data().startswith(b"\xff\xd8"))
        self.assertTrue(self.gallery.enroll_image(portrait, None, FaceIdent.EnrollParams.new("G")))

    def test_faces_are_sought_in_given_boxes(self):
        frame, box = FaceIdent.Frame.new(hopper(), FaceIdent.TIME_NONE), FaceIdent.Box()
        box.x, box.y, box.w, box.h = 162, 132, 196, 196
        frame.add_box(box, False)
        face, = analyzer_of(None).analyse_frame(frame).get_faces()
        self.assertEqual(face.given, 0)

    def test_covers_outlive_their_queue(self):
        analyzer, covers = analyzer_of(self.people, thorough=True), FaceIdent.Covers()
        image = FaceIdent.Photo.load(HOPPER, 150).get_image()
        for i in range(4):
            frame = FaceIdent.Frame.new(image, i * FRAME_NS)
            covers.push(frame, analyzer.analyse_frame(frame))
        self.assertIsNone(covers.pop(100 * FRAME_NS))
        frames = [covers.pop(0) for _ in range(4)]
        del analyzer, covers
        self.assertEqual([frame.time_ns // FRAME_NS for frame in frames], [0, 1, 2, 3])
        head, = (cover.head for cover in frames[0].get_covers() if cover.name == NAME)
        del frames
        for x, y in LANDMARKS:
            self.assertTrue(0 < x / 4 - head.x < head.w and 0 < y / 4 - head.y < head.h)

    def test_bad_input_raises(self):
        analyzer = analyzer_of(None)
        params = FaceIdent.AnalyzerParams()
        params.zones = "nowhere"
        self.assert_fails(FaceIdent.Error.PARAMS, "zones", analyzer.configure, params)
        self.assert_fails(FaceIdent.Error.PARAMS, "no pixels",
                          analyzer.analyse_still, FaceIdent.Image().copy(), False)
        self.assert_fails(FaceIdent.Error.PHOTO, "picture", FaceIdent.Photo.load, __file__, 0)
        self.assert_fails(FaceIdent.Error.PARAMS, ", ".join(FaceIdent.matcher_names()[:2]),
                          FaceIdent.matcher_check_name, "other")


class Samples(TestCase):
    def test_sample_is_enrolled_and_then_named_in_a_pipeline(self):
        for format in "I420", "BGRx", "P010_10LE":
            with self.subTest(format):
                sample = sample_of(f"{PORTRAIT} ! videoconvert ! video/x-raw,format={format}")
                image = FaceIdent.Image.new_from_sample(sample)
                self.assertIsNone(FaceIdent.Result.from_buffer(sample.get_buffer()))
                del sample
                self.gallery.enroll_image(image, None, FaceIdent.EnrollParams.new(format))
                face, = FaceIdent.Result.from_buffer(sample_of(
                    f"filesrc location={HOPPER} ! jpegdec ! faceident gallery={self.path}"
                ).get_buffer()).get_faces()
                self.assertEqual(face.name, format)
                self.assert_landmarks(face, LANDMARKS)
                self.gallery.remove(format, 0)

    def test_samples_that_are_no_pictures_raise(self):
        def sample(size, caps):
            return Gst.Sample.new(Gst.Buffer.new_wrapped(bytes(size)),
                                  caps and Gst.Caps.from_string(caps), None, None)

        for bad, words in [(sample(8, None), "lacks"),
                           (sample(8, "video/x-raw,format=RGB,width=8,height=8"), "8 bytes"),
                           (sample(8, "video/x-raw,format=v210,width=1,height=1"), "videoconvert"),
                           (sample(8, "video/x-raw"), "raw video"),
                           (sample(8, "ANY"), "raw video"),
                           (sample(8, "audio/x-raw"), "audio/x-raw"),
                           (sample(8, "image/jpeg,width=8,height=8"), "image/jpeg")]:
            with self.subTest(words):
                self.assert_fails(FaceIdent.Error.PARAMS, words,
                                  FaceIdent.Image.new_from_sample, bad)


class Histories(TestCase):
    def setUp(self):
        """Records two visits of one stranger, from events that have outlived their analyzer."""
        super().setUp()
        location = str(self.scratch / "history.db")
        recorder = FaceIdent.Recorder.new(location, None, 0)
        self.uuids = []
        for source, time in ("door", "2027-01-02T08:00:00Z"), ("yard", "2027-01-02T09:00:00Z"):
            for result in follow(analyzer_of(None), hopper(), 4):
                for event in result.get_events():
                    recorder.add_event(source, event, FaceIdent.parse_time(time).time_us)
            self.uuids.insert(0, event.visit)
        recorder.flush()
        self.assertIsNone(recorder.pop_warning())
        self.history = FaceIdent.History.open(location, FaceIdent.OpenMode.CHANGE, None)

    def groups(self, choice=FaceIdent.GroupChoice.ALL):
        return self.history.list_groups(choice, None, 0)[0]

    def test_visits_are_paged_chosen_and_kept(self):
        (newest,), cursor = self.history.list_visits(None, None, 1)
        (oldest,), end = self.history.list_visits(None, cursor, 1)
        query = FaceIdent.VisitQuery()
        query.set_source("door")
        query.set_like(HOPPER)
        (chosen,), _ = self.history.list_visits(query, None, 0)
        group, = self.groups()
        portrait, *_ = self.history.get_portraits(newest.uuid)
        self.assertCountEqual(self.history.list_sources(), ["door", "yard"])
        self.assertEqual(self.history.get_revision().serial, newest.serial)
        self.assert_fails(FaceIdent.Error.NOT_FOUND, "99", self.history.get_group, 99)
        del self.history

        self.assertEqual(([newest.uuid, oldest.uuid], end), (self.uuids, None))
        self.assertEqual(json.loads(chosen.to_json())["visit"], oldest.uuid)
        self.assertEqual(FaceIdent.format_time(oldest.time_us), "2027-01-02T08:00:00.000Z")
        self.assertEqual((group.number, group.n_visits, group.name), (newest.group, 2, None))
        self.assertTrue(portrait.get_data().startswith(b"\xff\xd8"))

    def test_group_is_corrected_enrolled_and_forgotten(self):
        group, = self.groups()
        correction = self.history.split_group(group.number, self.uuids[:1])
        self.assertEqual(len(self.groups()), 2)
        self.history.undo(correction)
        self.history.update(None, None)

        query = FaceIdent.VisitQuery()
        query.set_group(group.number)
        entry, *_ = self.history.enroll(query, self.gallery, NAME)
        roster = FaceIdent.Roster.new(str(self.path), None, None)
        roster.wait(None)
        self.history.set_roster(roster, FaceIdent.DEFAULT_FALSE_ALARM_RATE)
        del roster
        visit, = self.history.list_last_seen()
        self.assertEqual(self.history.forget(query).n_erased, 2)
        self.assertEqual(self.groups(), [])
        self.assertEqual((visit.uuid, visit.name, visit.person_id),
                         (self.uuids[0], NAME, entry.person_id))


class Manual(TestCase):
    def test_python_of_the_manual_runs(self):
        page = (support.SOURCES / "docs/embedding.md").read_text(encoding="utf-8")
        (self.scratch / "ada.jpg").symlink_to(support.HOPPER)
        self.launch(f"{PORTRAIT} ! imagefreeze num-buffers=5 ! jpegenc ! matroskamux ! "
                    "filesink location=door.mkv")
        program = "".join(re.findall(r"```python\n(.*?)```", page, re.S))
        lines = self.run_program(sys.executable, "-c", program).stdout.splitlines()
        self.assertGreater(len(lines), 2)
        self.assertEqual(len(lines), program.count("print("), lines)
        for line in lines:
            self.assertIn("Ada Lovelace", line)


class Coverage(support.TestCase):
    """Holds the typelib to the C library."""

    # Each takes a struct of callbacks, and has another call in its place or none is needed.
    FOR_C_ALONE = {"fi_gallery_check", "fi_gallery_enroll_files", "fi_jobs_run",
                   "FiCheckParams", "FiJobs"}
    CORE = "{http://www.gtk.org/introspection/core/1.0}"
    C = "{http://www.gtk.org/introspection/c/1.0}"
    GET_TYPE = "{http://www.gtk.org/introspection/glib/1.0}get-type"

    def setUp(self):
        super().setUp()
        self.gir = ElementTree.parse(BUILD / "gst/library/FaceIdent-0.gir").getroot()
        self.records = [record for record in self.gir.iter(self.CORE + "record")
                        if record.get(self.C + "type") not in self.FOR_C_ALONE]

    def test_every_exported_call_is_there_but_for_those_that_free(self):
        exported = set(re.findall(r" T (fi_\w+)", self.run_program(
            "nm", "--dynamic", BUILD / "core/libfaceident.so",
            BUILD / "gst/library/libfaceident-gst.so").stdout))
        usable = {node.get(self.C + "identifier") or node.get(self.GET_TYPE)
                  for node in self.gir.iter() if node.get("introspectable") != "0"}
        self.assertGreater(len(exported), 50)
        self.assertEqual(exported - usable, {
            name for name in exported
            if name in self.FOR_C_ALONE or name.endswith(("_free", "_unref"))})

    def test_every_struct_is_boxed_and_has_all_its_fields(self):
        structs = {record.get("name") for record in self.records}
        for record in self.records:
            with self.subTest(record.get("name")):
                self.assertTrue(record.get(self.GET_TYPE))
                for field in record.iter(self.CORE + "field"):
                    if not field.get("private"):
                        self.assertNotEqual(field.get("introspectable"), "0", field.get("name"))
                        # PyGObject takes the bytes of such an array for pointers.
                        for item in field.iterfind(f"{self.CORE}array/{self.CORE}type"):
                            self.assertNotIn(item.get("name"), structs, field.get("name"))

    def test_every_field_lies_where_the_compiler_puts_it(self):
        program = "#include <faceident.h>\n"
        for record in self.records:
            info = getattr(FaceIdent, record.get("name")).__info__
            struct = record.get(self.C + "type")
            for field in info.get_fields():
                program += (f"G_STATIC_ASSERT (sizeof ({struct}) == {info.get_size()} && offsetof "
                            f"({struct}, {field.get_name()}) == {field.get_offset()});\n")
        self.assertIn("FiFace, landmarks", program)
        flags = shlex.split(self.run_program("pkg-config", "--cflags", "gio-2.0").stdout)
        self.run_program("cc", "-fsyntax-only", "-I", support.SOURCES / "core", *flags,
                         "-xc", "-", input=program)


if __name__ == "__main__":
    unittest.main()
