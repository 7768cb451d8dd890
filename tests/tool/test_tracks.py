"""Visits in real video as cameras and editors deliver it."""

import footage
import support
import videos
from footage import SCENES, SIGNERS
from videos import Gst

LONDON = support.DATA / "london"


@support.needs_data("video", "london")
class Tracks(videos.TestCase):
    def setUp(self):
        super().setUp()
        self.gallery, self.copy = self.scratch / "gallery", self.scratch / "copy.mkv"

    def scan_signers(self, filters, *options):
        """{signer: the visits in an altered copy of their last clip}"""
        footage.enrol_signers(self.gallery)
        return {name: footage.scan(self.gallery, footage.alter(
            max((SIGNERS / name).glob("*.mkv")), self.copy, filters, *options))
            for name in footage.first_clips()}.items()

    def assert_signers_named(self, filters, *options):
        for name, visits in self.scan_signers(filters, *options):
            self.assertEqual([(visit.name, "stranger" in visit.times) for visit in visits],
                             [(name, False)])

    def assert_name_ends_with_fade(self, first, second, seconds, *options):
        videos.ffmpeg(self.scratch, *options, "-i", first, *options, "-i", second, "-an", "-lavfi",
                      f"[0]fps=30,scale=640:-2[a];[1]fps=30,scale=640:-2[b];"
                      f"[a][b]xfade=duration={seconds}:offset=0.7,format=yuv420p", "-t",
                      seconds + 1.7, "-preset", "ultrafast", "-qp", 10, self.copy)
        visits = footage.scan(self.gallery, self.copy)
        self.assertTrue(visits[0].name)
        self.assertLess(max(visit.times["left"] for visit in visits if visit.name), seconds + 0.8)
        self.assertGreater(visits[-1].times["left"], seconds + 1.2)

    def test_a_name_ends_with_a_dissolve_between_photos(self):
        people = sorted(path.name for path in LONDON.iterdir())
        for i, (first, second) in enumerate([("009", "066"), *zip(people[1:20:4], people[3::4])]):
            with self.subTest(first=first, second=second):
                footage.enrol_frame(self.gallery, "first", LONDON / first / "neutral.jpg")
                self.assert_name_ends_with_fade(LONDON / first / "smiling.jpg",
                                                LONDON / second / "smiling.jpg", [0.5, 1.5][i % 2],
                                                "-loop", 1)

    def test_a_name_ends_with_a_dissolve_between_clips(self):
        for first, second in [("a/again", "d/night"), ("b/milk", "c/learn"), ("e/want", "b/bird")]:
            with self.subTest(first=first, second=second):
                footage.enrol_frame(self.gallery, "first", footage.first_clips()[first[0]])
                self.assert_name_ends_with_fade(SIGNERS / f"{first}.mkv", SIGNERS / f"{second}.mkv",
                                                0.5)

    def test_interlaced_pans_are_named(self):
        self.assert_signers_named(footage.INTERLACED, "-flags", "+ildct+ilme", "-crf", 12)

    def test_faces_are_named_once_sharp(self):
        for name, visits in self.scan_signers("tpad=start=60:start_mode=clone,"
                                              "gblur=sigma=8:enable='lt(t,2)'"):
            self.assertEqual(visits[-1].name, name)
            self.assertLessEqual(visits[-1].times["identified"], 2.5)
            self.assertFalse(any("stranger" in visit.times for visit in visits))

    def test_a_camera_on_its_side_or_upside_down_is_found_out(self):
        self.assert_signers_named("transpose=clock")
        self.assert_signers_named("hflip,vflip")

    def test_night_video_gives_one_visit_and_no_alert(self):
        for name, visits in self.scan_signers(footage.NIGHT):
            self.assertEqual(len(visits), 1)
            self.assertIn(visits[0].name or visits[0].last["status"], [name, "uncertain"])

    def test_a_stranger_raises_one_alert_and_none_without_a_gallery(self):
        footage.enrol_signers(self.gallery, left_out="c")
        clip = SIGNERS / "c/learn.mkv"
        visit, = footage.scan(self.gallery, clip)
        self.assertEqual(list(visit.times), ["appeared", "stranger", "left"])
        self.assertLess(visit.times["stranger"], 1)

        log = self.launch(f"filesrc location={clip} ! decodebin ! faceident ! faceidentlog "
                          "! fakesink")
        self.assertEqual([line["event"] for line in support.json_lines(log.stdout)],
                         ["appeared", "left"])

    def test_playing_backwards_is_one_visit(self):
        footage.enrol_signers(self.gallery)
        footage.alter(SIGNERS / "b/milk.mkv", self.copy, "null", "-g", 5, "-crf", 15)
        pipeline = Gst.parse_launch(f"filesrc location={self.copy} ! decodebin ! faceident name=f "
                                    f"gallery={self.gallery} ! fakesink sync=false")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.set_state(Gst.State.PAUSED)
        pipeline.get_state(60 * Gst.SECOND)
        pipeline.seek(-1, Gst.Format.TIME, Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE,
                      Gst.SeekType.SET, 0, Gst.SeekType.SET, 3 * Gst.SECOND // 2)
        pipeline.get_state(60 * Gst.SECOND)
        events = []
        pipeline.get_by_name("f").connect(
            "face-event", lambda element, event: events.append(event.get_string("event")))
        pipeline.set_state(Gst.State.PLAYING)
        pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.EOS)
        self.assertEqual(events, ["left"])

    def test_a_sleeve_and_a_floor_are_no_visit(self):
        footage.enrol_signers(self.gallery)
        videos.ffmpeg(self.scratch, "-ss", 118, "-t", 12, "-i", support.DATA / "video/room.mp4",
                      "-preset", "ultrafast", "-qp", 0, self.copy)
        self.assertEqual(footage.scan(self.gallery, self.copy), [])

    def test_two_who_turn_their_heads_are_both_named(self):
        for who in "female", "male":
            footage.enrol_frame(self.gallery, who, SCENES / f"head-pose-face-detection-{who}.gif")
        for quality in 10, 23, 30:
            footage.alter(SCENES / "head-pose-face-detection-female-and-male.gif", self.copy,
                          "null", "-crf", quality)
            self.assertEqual({visit.name for visit in footage.scan(self.gallery, self.copy)},
                             {"female", "male"})

    def test_someone_who_walks_up_is_uncertain_until_named(self):
        clip = SCENES / "face-demographics-walking-and-pause.gif"
        footage.enrol_frame(self.gallery, "her", clip, 30, "crop=150:ih:0:0")
        visits = footage.scan(self.gallery, clip, "--min-face-size", 24)
        visit, = (one for one in visits if one.name)
        self.assertIn(visit.first["status"], ["uncertain", "known"])
        self.assertEqual(list(visit.times), ["appeared", "identified", "left"])
        self.assertLess(visit.times["identified"] - visit.times["appeared"], 1)


if __name__ == "__main__":
    support.main()
