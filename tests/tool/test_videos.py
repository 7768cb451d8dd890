"""faceident scan on the kinds of video that people have, with FFmpeg as the player."""

import functools
import http.server
import shlex
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from PIL import Image, ImageStat

import cameras
import support
import videos
from videos import NAME

# Every clip lasts 2 s at 25 frames a second. The face and a tone come together, and stay.
N_FRAMES, ONSET, LAST = 50, 0.8, 1.96
H264 = "-c:v libx264 -preset veryfast -g 10"
HDR = ("-vf zscale=min=170m:tin=bt709:pin=bt709:m=2020_ncl:p=bt2020:t={0}:npl=203,format=yuv420p10 "
       "-colorspace bt2020nc -color_primaries bt2020 -color_trc {0} " + H264)


class TestCase(videos.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="faceident-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.master = Path(folder.name) / "master.mkv"
        videos.ffmpeg(folder.name, "-f", "lavfi", "-i", "color=0x2c6f96:s=256x192:d=2",
                      "-i", support.HOPPER,
                      "-f", "lavfi", "-i", f"aevalsrc=gte(t\\,{ONSET})*sin(3000*t)/2:s=48000:d=2",
                      "-filter_complex", "[1]scale=160:192[face];[0][face]overlay=96:0:"
                      f"enable=gte(t\\,{ONSET}),noise=c0s=3:c0f=t",
                      "-c:v", "ffv1", "-c:a", "pcm_s16le", "-ac", 2, cls.master)

    def make(self, name, options=""):
        videos.ffmpeg(self.scratch, "-i", self.master, *shlex.split(options), name)
        return self.scratch / name

    def scan(self, video, copy="copy.mp4", status=0):
        """Returns the time at which the last visit ended, and the messages."""
        self.copy = self.scratch / copy
        done = self.faceident("scan", "people", video, "--json", "--output", copy, status=status)
        events = support.json_lines(done.stdout)
        self.assertEqual((events[-1]["event"], events[-1]["face"]["name"]), ("left", NAME))
        self.assertNotRegex(done.stderr, "CRITICAL|WARNING")
        return events[-1]["pts"], done.stderr

    def frame_times(self, path):
        return [time for time, _ in videos.pixels(path, 0, 0)]

    def face_onset(self, path):
        frames = videos.pixels(path, 5, 7)
        return next(time for time, rgb in frames if abs(rgb[2] - frames[0][1][2]) > 40)

    def assert_near(self, found, wanted, delta):
        self.assertEqual(len(found), len(wanted))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(found, wanted)), delta, (found, wanted))


class Times(TestCase):
    def test_times_count_from_the_start_as_a_players_do(self):
        for name, options in [("a.ts", H264), ("a.vob", "-q 3"), ("a.gif", ""),
                              ("a.m3u8", f"{H264} -hls_time 1 -hls_list_size 0"),
                              ("a.flv", f"{H264} -c:a aac -output_ts_offset 50")]:
            with self.subTest(name):
                end, messages = self.scan(self.make(name, options))
                self.assertAlmostEqual(end, LAST, delta=0.05)
                self.assertAlmostEqual(self.frame_times(self.copy)[-1], LAST, delta=0.05)
                self.assertEqual(messages, "")

    def test_varying_rate_keeps_every_frame_at_its_time(self):
        varying = "-vf select='lt(n\\,30)+not(mod(n\\,4))' -fps_mode vfr -an"
        for name, codec in ("a.gif", ""), ("a.mov", "-c:v qtrle"), ("a.mp4", H264):
            with self.subTest(name):
                clip = self.make(name, f"{varying} {codec}")
                self.scan(clip)
                self.assert_near(self.frame_times(self.copy), self.frame_times(clip), 0.005)

    def test_frames_without_times_are_refused(self):
        done = self.faceident("scan", "people", self.make("a.mjpeg"), "--output", "a.mp4", status=1)
        self.assertIn("no timestamps", done.stderr)
        self.assertFalse((self.scratch / "a.mp4").exists())

    def test_picture_and_sound_stay_in_step(self):
        for name, options in [("xvid.avi", "-c:v mpeg4 -vtag XVID -bf 2 -q 3 -c:a pcm_s16le"),
                              ("phone.avi", "-q 3 -c:a pcm_mulaw -ar 8000")]:
            with self.subTest(name):
                self.scan(self.make(name, options))
                self.assert_near([self.face_onset(self.copy), videos.loud_times(self.copy)[0][0]],
                                 [ONSET, ONSET], 0.01)

    def test_long_pause_is_kept_without_days_of_silence(self):
        jump = "PTS+gte(T\\,0.4)*500000/TB"
        clip = self.make("a.mkv", f"{H264} -vf 'setpts={jump}' -af 'asetpts={jump}' "
                                  "-fps_mode passthrough -c:a flac")
        end, _ = self.scan(clip, "copy.mkv")
        self.assertAlmostEqual(end, 500000 + LAST, delta=0.05)
        self.assertLess(self.copy.stat().st_size, 5000000)

    def test_trimmed_clip_keeps_its_end(self):
        whole = self.make("whole.mp4", "-g 30 -sc_threshold 0")
        videos.ffmpeg(self.scratch, "-ss", 1, "-i", whole, "-c", "copy", "trimmed.mp4")
        end, messages = self.scan("trimmed.mp4")
        self.assert_near([end, videos.loud_times(self.copy)[0][-1]], [LAST - 1, 1], 0.03)
        self.assertEqual(messages, "")


class Colours(TestCase):
    def test_copy_has_the_same_colours(self):
        bt709 = "-vf scale=out_color_matrix=bt709:out_range=pc -colorspace bt709 -color_range pc"
        for name, options, copy in [("full.mp4", f"{H264} -pix_fmt yuvj420p", "copy.mp4"),
                                    ("full.ts", f"{H264} -pix_fmt yuvj420p", "copy.webm"),
                                    ("jpeg.avi", "-c:v mjpeg -q 3", "copy.webm"),
                                    ("709.mkv", f"{H264} {bt709}", "copy.webm"),
                                    ("untagged.mp4", f"{H264} -s 800x600", "copy.mkv"),
                                    ("grey.mkv", "-c:v ffv1 -pix_fmt gray", "copy.mp4")]:
            with self.subTest(name):
                clip = self.make(name, options)
                self.scan(clip, copy)
                self.assert_near(videos.pixels(self.copy, 0, 0)[0][1],
                                 videos.pixels(clip, 0, 0)[0][1], 3)

    def portrait_colour(self, clip):
        """The mean and the spread of red, green and blue in the face that the element saw."""
        self.launch(f"filesrc location={clip.name} ! decodebin ! videoconvert ! faceident "
                    f"gallery=people ! faceidentlog snapshot-dir={clip.stem} ! fakesink")
        with Image.open(next((self.scratch / clip.stem).glob("**/*.jpg"))) as portrait:
            third = portrait.width // 3
            stat = ImageStat.Stat(portrait.crop((third, third, 2 * third, 2 * third)))
        return stat.mean + stat.stddev

    def test_element_sees_a_face_as_in_plain_video(self):
        plain = self.portrait_colour(self.make("plain.mp4", H264))
        for name, options in [("pq.mkv", HDR.format("smpte2084")),
                              ("hlg.mp4", HDR.format("arib-std-b67")),
                              ("full.mp4", f"{H264} -pix_fmt yuvj420p")]:
            with self.subTest(name):
                self.assert_near(self.portrait_colour(self.make(name, options)), plain, 7)

    def test_copy_of_hdr_is_hdr(self):
        for transfer in "smpte2084", "arib-std-b67":
            self.scan(self.make("a.mkv", HDR.format(transfer)))
            self.assertEqual(videos.streams(self.copy)[0]["color_transfer"], transfer)


class Sound(TestCase):
    def make_with_channels(self, layout, n_channels, codec):
        """The channels hum one after another, low enough for a subwoofer."""
        hums = "|".join(f"between(t*10\\,{i}\\,{i + 1})*sin(400*t)/2"
                        for i in range(1, n_channels + 1))
        return self.make("a.mov", f"-f lavfi -i 'aevalsrc={hums}:c={layout}:s=48000:d=2' "
                                  f"-map 0:v -map 1:a {H264} -c:a {codec}")

    def test_every_channel_keeps_its_place(self):
        for layout, n_channels, codec, copy in [
            ("3.0", 3, "pcm_s24le", "copy.mp4"),
            ("quad", 4, "pcm_s16le", "copy.mp4"),
            ("5.0", 5, "pcm_s16le", "copy.webm"),
            ("5.1", 6, "pcm_s16le", "copy.mp4"),
            ("5.1(side)", 6, "eac3", "copy.mkv"),
            ("7.1", 8, "aac", "copy.mkv"),
        ]:
            with self.subTest(layout):
                _, messages = self.scan(self.make_with_channels(layout, n_channels, codec), copy)
                self.assert_near([times[0] for times in videos.loud_times(self.copy, 10000)],
                                 [(i + 1) / 10 for i in range(n_channels)], 0.03)
                self.assertEqual(messages, "")

    def test_channels_past_the_limit_are_mixed_with_a_message(self):
        _, messages = self.scan(self.make_with_channels("hexadecagonal", 16, "pcm_s16le"), "a.mkv")
        self.assertIn("16 sound channels, which the copy mixes into 8", messages)

    def test_track_that_nothing_decodes_is_left_out_with_a_message(self):
        for first, second in ("aac", "alac"), ("alac", "aac"):
            clip = self.make("a.mov", f"{H264} -map 0 -map 0:a -c:a:0 {first} -c:a:1 {second}")
            clip.write_bytes(clip.read_bytes().replace(b"alac", b"zzzz"))
            self.assertIn("sound track that the copy leaves out", self.scan(clip)[1])
            self.assertEqual(len(videos.streams(self.copy)), 2)
            self.assertAlmostEqual(videos.loud_times(self.copy)[0][0], ONSET, delta=0.03)


class Streams(TestCase):
    def test_broadcast_that_changes_midway_is_read_to_its_end(self):
        plain = f"{H264} -c:a aac"
        for before, after, copy, message in [
            (plain, f"{plain} -s 384x216", "copy.mkv", "changes its size"),
            (plain, f"{plain} -ac 6 -ar 44100", "copy.mp4", "mixes into 2"),
            (plain, f"{plain} -mpegts_start_pid 0x200", "copy.mp4", "^$"),
            (plain, "-q 3 -color_range pc", "copy.mkv", "^$"),
            (plain, f"{H264} -an", "copy.mp4", "^$"),
            (f"{H264} -an", plain, "copy.webm", "gains a sound track"),
        ]:
            with self.subTest(before=before, after=after):
                parts = self.make("1.ts", before), self.make("2.ts", after)
                (self.scratch / "both.ts").write_bytes(b"".join(map(Path.read_bytes, parts)))
                end, messages = self.scan("both.ts", copy)
                self.assertAlmostEqual(end, 2 + LAST, delta=0.1)
                self.assertRegex(messages, message)
                self.assertEqual(len(self.frame_times(self.copy)), 2 * N_FRAMES)
                if "-an" not in before + after:
                    again = next(time for time in videos.loud_times(self.copy)[0] if time > 2.3)
                    self.assertAlmostEqual(again, end - LAST + ONSET, delta=0.05)

    def test_what_is_left_out_is_named(self):
        (self.scratch / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
        for name, options, message in [
            ("a.mkv", "-i a.srt", "has subtitles"),
            ("a.mp4", "-map 0:v -map 0:v", "more than one video stream"),
            ("a.ts", "-map 0:v -map 0:v -program st=0 -program st=1", "several programmes"),
            ("b.mkv", "-vf select='not(between(n\\,5\\,19))' -fps_mode vfr",
             "no pictures from 0:00:00.2 to 0:00:00.8"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.scan(self.make(name, f"{options} {H264}"))[1])


class Endings(TestCase):
    def cut(self, clip, share):
        data = clip.read_bytes()
        clip.write_bytes(data[:int(len(data) * share) | 1])
        return clip

    def test_file_that_is_cut_short_gives_what_there_is(self):
        for name, options in [("a.mp4", f"{H264} -movflags faststart"), ("a.mkv", H264),
                              ("b.mp4", f"{H264} -movflags frag_keyframe+empty_moov"),
                              ("b.mkv", f"{H264} -live 1"), ("a.ts", H264), ("a.m2ts", H264),
                              ("a.avi", "-q 3"), ("a.vob", "-q 3"), ("a.flv", f"{H264} -c:a aac"),
                              ("a.wmv", "-q 3"), ("a.ogv", "-q 7"), ("a.gif", "")]:
            with self.subTest(name):
                clip = self.make(name, options)
                self.assertEqual(self.faceident("scan", "people", clip).stderr, "")
                end, messages = self.scan(self.cut(clip, 0.85), status=1)
                self.assertIn("is cut short", messages)
                self.assertTrue(ONSET < self.frame_times(self.copy)[-1] < 2.1)

    def test_download_that_was_never_filled_in_is_not_whole(self):
        for name, options in ("a.mp4", "-movflags faststart"), ("a.mkv", ""):
            clip = self.make(name, f"{H264} -vf tpad=stop_mode=clone:stop=75,noise=c0s=9:c0f=t "
                                   f"{options}")
            size = clip.stat().st_size
            clip.write_bytes(self.cut(clip, 0.5).read_bytes().ljust(size, b"\0"))
            self.assertRegex(self.scan(clip, status=1)[1], "is cut short|is damaged")

    def test_bytes_after_the_end_are_no_cut(self):
        clip = self.make("a.mp4", H264)
        clip.write_bytes(clip.read_bytes() + b"A camera's own notes. " * 9)
        self.assertEqual(self.scan(clip)[1], "")

    def test_track_that_outlasts_the_pictures_is_no_cut(self):
        (self.scratch / "a.srt").write_text("1\n00:00:05,000 --> 00:00:09,000\nThe end\n")
        for name, options in [("a.mkv", "-i a.srt"), ("a.mp4", "-i a.srt -c:s mov_text"),
                              ("b.mp4", "-af apad=pad_dur=12")]:
            with self.subTest(name):
                clip = self.make(name, f"{options} {H264}")
                self.assertEqual(self.faceident("scan", "people", clip).stderr, "")

    def test_enrolment_takes_what_there_is(self):
        clip = self.cut(self.make("a.mkv", H264), 0.85)
        done = self.faceident("enroll", "g.db", clip.name, "--name", "Ada", status=1)
        self.assertIn("a.mkv: it is cut short", done.stderr)
        self.assertIn("Ada", self.faceident("list", "g.db").stdout)

    def test_camera_that_drops_leaves_its_recording(self):
        for scheme, copy in ("rtsp", "copy.mp4"), ("rtspt", "copy.mkv"):
            camera = cameras.start(self, "Hopper")
            uri = f"{scheme}://me:secret@127.0.0.1:{camera.port}/stream"
            scan = self.start("faceident", "scan", "people", uri, "--json", "--output", copy,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
            self.assertIn('"appeared"', scan.stdout.readline())
            camera.kill()
            self.assertEqual(scan.wait(120), 1)
            self.assertIn('"left"', scan.stdout.read())
            self.assertRegex(scan.stderr.read(), "//127.0.0.1.* (broke off|stopped sending)")
            self.assertTrue(self.frame_times(self.scratch / copy))

    def test_download_that_breaks_off_gives_what_came(self):
        class Handler(http.server.SimpleHTTPRequestHandler):
            def copyfile(self, source, destination):
                data = source.read()
                destination.write(data[:len(data) * 85 // 100])

            def log_message(self, *words):
                pass

            def end_headers(self):
                self.send_header("Accept-Ranges", "none")
                super().end_headers()

        self.make("a.ts", H264)
        with http.server.ThreadingHTTPServer(
                ("127.0.0.1", 0), functools.partial(Handler, directory=self.scratch)) as server:
            threading.Thread(target=server.serve_forever).start()
            try:
                _, messages = self.scan(f"http://127.0.0.1:{server.server_port}/a.ts", status=1)
            finally:
                server.shutdown()
        self.assertIn("broke off", messages)
        self.assertGreater(self.frame_times(self.copy)[-1], ONSET)


if __name__ == "__main__":
    unittest.main()
