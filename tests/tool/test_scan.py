"""faceident scan."""

import os
import signal
import struct
import subprocess
import time
import unicodedata
import unittest

import support
import videos
from videos import NAME, PORTRAIT

H264 = "x264enc speed-preset=ultrafast ! h264parse"
N_FRAMES = 12


class Scan(videos.TestCase):
    def make_clip(self, name="clip.mp4", encoder=H264, muxer="mp4mux", sound="avenc_aac",
                  before="identity", n_frames=N_FRAMES):
        self.launch(f"{PORTRAIT} ! imagefreeze num-buffers={n_frames} ! video/x-raw,framerate=25/1 "
                    f"! {before} ! {encoder} ! queue ! {muxer} name=mux ! filesink location=made "
                    f"audiotestsrc num-buffers={n_frames} samplesperbuffer=1920 "
                    f"! audio/x-raw,rate=48000 ! audioconvert ! {sound} ! queue ! mux.")
        return (self.scratch / "made").rename(self.scratch / name)

    def make_phone_clip(self):
        """Stored on its side, with a matrix in the track's header that stands it upright."""
        clip = self.make_clip(before="videoflip video-direction=90l ! taginject tags=comment=Home")
        data = bytearray(clip.read_bytes())
        matrix = data.index(struct.pack(">II", 192 << 16, 160 << 16), data.index(b"tkhd")) - 36
        struct.pack_into(">5i", data, matrix, 0, 1 << 16, 0, -1 << 16, 0)
        clip.write_bytes(data)

    def events(self, *words):
        return support.json_lines(self.faceident("scan", "people", *words, "--json").stdout)

    def assert_plays_upright_with_sound(self, name):
        path = self.scratch / name
        pictures = list(videos.frames(path))
        shape = videos.streams(path)[0]
        self.assertEqual((len(pictures), shape["width"], shape["height"]), (N_FRAMES, 160, 192))
        self.assertTrue(list(videos.frames(path, "audioconvert")))
        tags = self.run_program("gst-launch-1.0", "-t", "filesrc", f"location={name}", "!",
                                "parsebin", "!", "fakesink").stdout
        self.assertNotRegex(tags, "rotate-[129]|Home")

    def test_table_says_who_and_when_without_a_plugin_path(self):
        clip = self.make_clip("a b ! c#?%41.mp4")
        environment = {**os.environ, "GST_PLUGIN_PATH": "", "LC_ALL": "C"}
        environment["GST_REGISTRY"] = environment.get("GST_REGISTRY", "registry") + ".plain"
        table = self.faceident("scan", "people", clip.name, env=environment).stdout
        self.assertRegex(table, f"0:00:00.0 +0:00:00.4 +{NAME} +\\d")

    def test_visits_are_those_of_the_element(self):
        clip = self.make_clip("clip.webm", "vp9enc deadline=1 cpu-used=8", "webmmux", "opusenc")
        logged = support.json_lines(self.launch(
            "filesrc location=clip.webm ! decodebin ! videoconvert "
            "! faceident gallery=people source-id=clip.webm ! faceidentlog ! fakesink").stdout)
        scanned = self.events(clip.as_uri())
        for event in logged + scanned:
            del event["visit"]
        self.assertEqual([event["event"] for event in scanned], ["appeared", "identified", "left"])
        self.assertEqual(scanned, logged)

    def test_copy_of_a_phone_clip_is_upright_and_keeps_its_sound(self):
        self.make_phone_clip()
        for name in "copy.MP4", "copy.mkv", "copy.webm":
            with self.subTest(name):
                events = self.events("clip.mp4", "--output", name)
                self.assertEqual(events[-1]["face"]["name"], NAME)
                self.assert_plays_upright_with_sound(name)

    def test_redacted_copy_shows_only_those_allowed(self):
        self.make_phone_clip()
        for words, names in [(["all"], set()), (["strangers"], {NAME}),
                             (["all", "--style", "soft"], set()),
                             (["all", "--keep", unicodedata.normalize("NFD", NAME)], {NAME})]:
            with self.subTest(words):
                self.events("clip.mp4", "--output", "copy.mp4", "--redact", *words)
                self.assert_plays_upright_with_sound("copy.mp4")
                self.assertEqual({event["face"]["name"] for event in self.events("copy.mp4")}
                                 - {None}, names)

    def test_pipe_is_redacted_in_one_pass(self):
        clip = self.make_clip("clip.mkv", muxer="matroskamux", sound="opusenc")
        for words, count in ([], "1 face"), (["--keep", NAME], "0 faces"):
            with self.subTest(words):
                cat = self.start("cat", clip, stdout=subprocess.PIPE)
                done = self.faceident("scan", "people", "/dev/stdin", "--output", "copy.mp4",
                                      "--redact", "all", *words, stdin=cat.stdout)
                self.assertIn(f"covered {count}", done.stderr)
                self.assert_plays_upright_with_sound("copy.mp4")
                self.assertEqual(bool(self.events("copy.mp4")), bool(words))

    def test_both_passes_see_the_same_frames_in_every_container(self):
        self.make_clip()
        for name, *options in [("a.ts", "-output_ts_offset", 7), ("a.avi", "-bf", 2), ("a.flv",),
                               ("a.vob",), ("a.gif",), ("a.mkv", "-vf", "setpts=PTS+0.3/TB")]:
            with self.subTest(name):
                videos.ffmpeg(self.scratch, "-i", "clip.mp4", "-ar", 44100 if "flv" in name
                              else 48000, *options, name)
                done = self.faceident("scan", "people", name, "--output", "copy.mp4", "--redact",
                                      "all")
                self.assertNotIn("read again", done.stderr)
                self.assertIn("covered 1 face", done.stderr)

    def test_slip_in_a_kept_name_is_refused(self):
        self.make_clip()
        done = self.faceident("scan", "people", "clip.mp4", "--output", "a.mp4", "--redact", "all",
                              "--keep", NAME, "--keep", "Zoe", status=1)
        self.assertIn("cannot keep Zoe", done.stderr)
        self.assertFalse((self.scratch / "a.mp4").exists())

    def test_file_that_changes_between_the_passes_gives_no_copy(self):
        clip = self.make_clip(n_frames=100)
        scan = self.start("faceident", "scan", "people", "clip.mp4", "--json", "--redact", "all",
                          "--output", "a.mp4", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        while scan.poll() is None:
            os.utime(clip)
            time.sleep(0.005)
        self.assertEqual(scan.returncode, 1)
        self.assertIn(b"changed while", scan.stderr.read())
        self.assertFalse((self.scratch / "a.mp4").exists())

    def test_photo_is_a_video_of_one_frame(self):
        done = self.faceident("scan", "people", support.HOPPER)
        self.assertIn(NAME, done.stdout)
        self.assertNotIn("CRITICAL", done.stderr)

    def test_odd_size_is_encoded(self):
        self.make_clip("clip.mkv", "jpegenc", "matroskamux",
                       before="videoscale ! video/x-raw,width=161,height=193")
        self.events("clip.mkv", "--output", "copy.mp4")
        self.assertEqual(len(list(videos.frames(self.scratch / "copy.mp4"))), N_FRAMES)

    @support.needs_data("video/scenes")
    def test_gif_comes_to_an_end(self):
        self.events(support.DATA / "video/scenes/head-pose-face-detection-female.gif")

    def test_ctrl_c_leaves_a_playable_file(self):
        self.make_clip(n_frames=2000)
        scan = self.start("faceident", "scan", "people", "clip.mp4", "--json", "--redact", "all",
                          "--output", "cut.mp4", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        scan.stdout.readline()
        scan.send_signal(signal.SIGINT)
        time.sleep(0.002)
        scan.send_signal(signal.SIGINT)
        self.assertEqual(scan.wait(120), 1)
        self.assertIn(b'"left"', scan.stdout.read())
        self.assertIn(len(list(videos.frames(self.scratch / "cut.mp4"))), range(1, 2000))
        first, second = (float(one["duration"]) for one in videos.streams(self.scratch / "cut.mp4"))
        self.assertAlmostEqual(first, second, delta=0.3)

    def test_ctrl_c_at_the_start_does_not_blame_the_video(self):
        self.make_clip("clip.mkv", muxer="matroskamux", sound="opusenc")
        for delay_ms in range(0, 30, 5):
            scan = self.start("faceident", "scan", "people", "clip.mkv", "--output", "a.mkv",
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            while scan.poll() is None and not any(self.scratch.glob("*.part")):
                time.sleep(0.001)
            time.sleep(delay_ms / 1000)
            scan.send_signal(signal.SIGINT)
            scan.wait(120)
            self.assertNotIn(b"damaged", scan.stderr.read())
            self.assertFalse(any(self.scratch.glob("*.part")))

    def test_input_is_never_written_over(self):
        clip = self.make_clip("a b.mp4")
        before = clip.read_bytes()
        (self.scratch / "soft.mp4").symlink_to(clip)
        os.link(clip, self.scratch / "hard.mp4")
        for video in clip.name, clip.as_uri():
            for output in "./a b.mp4", "soft.mp4", "hard.mp4":
                done = self.faceident("scan", "people", video, "--output", output, status=2)
                self.assertIn("never written over", done.stderr)
        self.assertEqual(clip.read_bytes(), before)

    def test_failure_says_why_and_keeps_an_earlier_output(self):
        clip = self.make_clip()
        (self.scratch / "notes.mp4").write_text("Dear diary,\n" * 50)
        (self.scratch / "cut.mp4").write_bytes(clip.read_bytes()[:2000])
        (self.scratch / "old.mp4").write_text("precious")
        self.launch("audiotestsrc num-buffers=3 ! wavenc ! filesink location=tone.wav")
        files = set(self.scratch.iterdir())
        no_h264 = "avdec_h264:0,openh264dec:0,vah264dec:0,nvh264dec:0"

        for gallery, video, ranks, words in [
            ("people", "notes.mp4", "", "notes.mp4 is no video"),
            ("people", "cut.mp4", "", "cut.mp4 is no video, or is damaged"),
            ("people", "tone.wav", "", "tone.wav is no video"),
            ("people", "gone.mp4", "", "gone.mp4"),
            ("people", "people", "", "is a folder"),
            ("people", "file:///%zz", "", "malformed"),
            ("people", "pigeon://loft", "", "pigeon://"),
            ("people", "clip.mp4", no_h264, "H.264.*decoder.*gstreamer1.0-libav"),
            ("peeple", "clip.mp4", "", "no gallery at .*peeple"),
            ("", "clip.mp4", "", "gallery"),
        ]:
            with self.subTest(words):
                done = self.faceident("scan", gallery, video, "--output", "old.mp4", status=1,
                                      env={**os.environ, "GST_PLUGIN_FEATURE_RANK": ranks})
                self.assertRegex(done.stderr, words)
        self.assertEqual((self.scratch / "old.mp4").read_text(), "precious")
        self.assertEqual(set(self.scratch.iterdir()), files)

    def test_file_cut_before_its_first_picture_is_refused(self):
        for muxer, sound in [("mp4mux faststart=true", "avenc_aac"), ("matroskamux", "opusenc"),
                             ("flvmux", "avenc_aac")]:
            whole = self.make_clip(muxer=muxer, sound=sound).read_bytes()
            for size in 60, 400, 8000:
                with self.subTest(muxer=muxer, size=size):
                    (self.scratch / "cut").write_bytes(whole[:size])
                    done = self.faceident("scan", "people", "cut", "--output", "a.mkv", status=1)
                    self.assertIn("cut is no video, or is damaged", done.stderr)
                    self.assertFalse((self.scratch / "a.mkv").exists())

    def test_demuxer_that_fails_at_once_is_always_heard(self):
        """On one core, its thread often runs before decodebin has finished plugging it."""
        (self.scratch / "cut.mp4").write_bytes(self.make_clip().read_bytes()[:2000])
        core = min(os.sched_getaffinity(0))
        for words in 15 * [("scan", "people", "cut.mp4"),
                           ("enroll", "g.db", "cut.mp4", "--name", "Ada")]:
            done = self.run_program("taskset", "-c", core, "faceident", *words, status=1)
            self.assertIn("no playable streams", done.stderr)

    def test_missing_encoder_names_its_package(self):
        self.make_clip()
        few = self.scratch / "plugins"
        few.mkdir()
        for name in "coreelements", "playback", "videoconvertscale", "videofilter", "isomp4":
            path = videos.Gst.Registry.get().find_plugin(name).get_filename()
            (few / os.path.basename(path)).symlink_to(path)
        environment = {**os.environ, "GST_PLUGIN_SYSTEM_PATH": str(few), "GST_REGISTRY": "few.bin"}
        done = self.faceident("scan", "people", "clip.mp4", "--output", "copy.mp4", status=1,
                              env=environment)
        self.assertRegex(done.stderr, "x264enc.*gstreamer1.0-plugins-ugly")

    def test_wrong_usage(self):
        self.make_clip()
        for words in (["--redact", "all"], ["--output", "a.mp4", "--redact", "some"],
                      ["--output", "a.mp4", "--redact", "strangers", "--keep", NAME],
                      ["--output", "a.mp4", "--keep", NAME], ["--style", "soft"],
                      ["--output", "a.mp4", "--redact", "all", "--style", "blur"],
                      ["--output", "a.mp4", "--redact", "all", "--keep", " "],
                      ["--output", "a.txt"], ["--matcher", "best"]):
            self.faceident("scan", "people", "clip.mp4", *words, status=2)


if __name__ == "__main__":
    unittest.main()
