"""faceidentmqtt, against a mosquitto that each test starts on the loopback interface."""

import getpass
import json
import os
import queue
import shutil
import signal
import socket
import subprocess
import threading
import time
import unittest

import videos
from videos import Gst, NAME, PORTRAIT

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
VISIT = ["appeared", "identified", "left"]
PATIENCE_S = 60
PASSWORD = "open sesame 1"


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class Camera:
    """A pipeline in which a visit happens on request."""

    def __init__(self, test, settings, source="door"):
        self.pipeline = Gst.parse_launch(
            f"appsrc name=in format=time ! faceident name=id gallery={test.scratch}/people "
            "every-frame=true ! queue "
            f"! faceidentmqtt name=mqtt {settings} ! appsink name=out sync=false async=false")
        self.pipeline.get_by_name("id").props.source_id = source
        self.mqtt = self.pipeline.get_by_name("mqtt").props
        self.source = self.pipeline.get_by_name("in")
        self.portrait = next(videos.frames(videos.support.HOPPER, "videoconvert ! videoscale ! "
                                           "video/x-raw,format=I420,width=160,height=192"))
        self.source.props.caps = self.portrait.get_caps()
        self.time = 0
        test.addCleanup(self.stop)
        self.pipeline.set_state(Gst.State.PLAYING)

    def show(self, face, n_frames):
        """Returns once the frames have come out at the far end."""
        for _ in range(n_frames):
            frame = self.portrait.get_buffer().copy_deep()
            frame.unset_flags(Gst.BufferFlags.DISCONT)
            if not face:
                frame.memset(0, 128, frame.get_size())
            frame.pts = self.time = self.time + 40 * Gst.MSECOND
            self.source.emit("push-buffer", frame)
            assert self.pipeline.get_by_name("out").emit("try-pull-sample", PATIENCE_S * Gst.SECOND)

    def visit(self):
        self.show(True, 4)
        self.time += 3600 * Gst.SECOND
        self.show(False, 1)

    def warning(self):
        def found():
            self.show(False, 1)
            self.message = self.pipeline.get_bus().pop_filtered(Gst.MessageType.WARNING)
            return self.message
        wait_for(found)
        return self.message.parse_warning()[0].message

    def stop(self):
        self.pipeline.set_state(Gst.State.NULL)


class Subscriber:
    """A mosquitto_sub whose session the broker keeps, so that it misses nothing while away."""

    def __init__(self, test, name="listener"):
        self.lines = queue.Queue()
        process = test.start("stdbuf", "-oL", "mosquitto_sub", "-h", "127.0.0.1", "-p", test.port,
                             "-t", "#", "-q", "1", "-c", "-i", name, "-d", "-F", "@@%t\t%p",
                             stdout=subprocess.PIPE, encoding="utf-8")
        self.reader = threading.Thread(target=lambda: list(map(self.lines.put, process.stdout)))
        self.reader.start()
        test.addCleanup(self.reader.join)
        test.addCleanup(process.kill)
        self.heard = []
        while not self.lines.get(timeout=PATIENCE_S).startswith("Subscribed"):
            pass

    def until(self, payload):
        """Reads up to a status or a kind of event, and returns those that came before, and it."""
        words = []
        while payload not in words:
            line = self.lines.get(timeout=PATIENCE_S)
            if line.startswith("@"):
                topic, text = line[1:].rstrip("\n").split("\t")
                self.heard.append((topic, text))
                words.append(json.loads(text)["event"] if topic.endswith("/event") else text)
        return words

    def whole_run(self):
        """Reads from `online` to `offline`. A slow start may have put an `offline` before them."""
        return self.until("online")[-1:] + self.until("offline")

    def events(self):
        return [json.loads(text) for topic, text in self.heard if topic.endswith("/event")]


class Mqtt(videos.TestCase):
    def setUp(self):
        super().setUp()
        self.port, self.guarded_port = self.reserve_port(), self.reserve_port()
        self.uri = f"uri=mqtt://127.0.0.1:{self.port}"

    def start_broker(self, guarded=""):
        (self.scratch / "broker.conf").write_text(
            f"per_listener_settings true\nuser {getpass.getuser()}\npersistence true\n"
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\n"
            + (f"listener {self.guarded_port} 127.0.0.1\n{guarded}" if guarded else ""))
        with open(self.scratch / "broker.log", "w") as log:
            broker = self.start(MOSQUITTO, "-v", "-c", "broker.conf", stderr=log)
        wait_for(lambda: self.times_logged(" running"))
        return broker

    def times_logged(self, words):
        return (self.scratch / "broker.log").read_text(errors="replace").count(words)

    def stop_broker(self, broker):
        """Waits for the subscriber's acknowledgements, without which the broker would repeat."""
        wait_for(lambda: self.times_logged("Sending PUBLISH")
                 == self.times_logged("Received PUBACK"))
        broker.terminate()
        broker.wait()

    def prepare_subscriber(self):
        """Returns one whose broker has just gone away."""
        broker = self.start_broker()
        subscriber = Subscriber(self)
        self.stop_broker(broker)
        return subscriber

    def test_file_is_drained_at_its_end_and_only_the_status_is_retained(self):
        self.start_broker()
        subscriber = Subscriber(self)
        logged = self.launch(f"{PORTRAIT} ! imagefreeze num-buffers=5 ! faceident gallery=people "
                             f"source-id=door ! faceidentlog ! faceidentmqtt {self.uri} ! fakesink")
        self.assertEqual(subscriber.whole_run(), ["online", *VISIT, "offline"])
        self.assertEqual(subscriber.events(), videos.support.json_lines(logged.stdout))
        self.assertEqual(subscriber.events()[1]["face"]["name"], NAME)
        self.assertEqual({topic for topic, _ in subscriber.heard},
                         {"faceident/door/event", "faceident/door/status"})

        latecomer = Subscriber(self, "latecomer")
        self.run_program("mosquitto_pub", "-h", "127.0.0.1", "-p", self.port, "-t", "a",
                         "-m", "end")
        latecomer.until("end")
        self.assertEqual(latecomer.heard, [("faceident/door/status", "offline"), ("a", "end")])

    def test_stop_ends_the_visit_and_a_source_stays_one_level(self):
        self.start_broker()
        subscriber = Subscriber(self)
        camera = Camera(self, f"{self.uri} topic=home/faces", source="Tür/a+b #1%\n")
        camera.show(True, 4)
        subscriber.until("identified")
        camera.stop()
        self.assertEqual(subscriber.until("offline"), ["left", "offline"])
        self.assertEqual(subscriber.heard[-2][0], "home/faces/Tür%2Fa%2Bb %231%25%0A/event")
        self.assertEqual(subscriber.events()[0]["source"], "Tür/a+b #1%\n")
        self.assertEqual((camera.mqtt.published, camera.mqtt.dropped), (3, 0))

    def test_will_says_offline_after_a_crash(self):
        self.start_broker()
        subscriber = Subscriber(self)
        process = self.start_empty_room()
        subscriber.until("online")
        process.kill()
        self.assertEqual(subscriber.until("offline"), ["offline"])

    def start_empty_room(self, uri=None, **options):
        return self.start(*("gst-launch-1.0 videotestsrc is-live=true pattern=black ! faceident "
                            f"! faceidentmqtt {uri or self.uri} ! fakesink").split(),
                          **{"stdout": subprocess.DEVNULL, **options})

    def test_running_camera_stays_online_when_an_earlier_one_ends(self):
        self.start_broker()
        subscriber = Subscriber(self)
        for ending in signal.SIGKILL, signal.SIGINT:
            earlier = self.start_empty_room()
            subscriber.until("online")
            earlier.send_signal(signal.SIGSTOP)
            later = self.start_empty_room()
            subscriber.until("online")
            earlier.send_signal(ending)
            earlier.send_signal(signal.SIGCONT)
            earlier.wait(PATIENCE_S)
            subscriber.until("offline")
            subscriber.until("online")
            self.assertEqual(self.retained_status(), "online")
            later.send_signal(signal.SIGINT)
            later.wait(PATIENCE_S)
            subscriber.until("offline")
            self.assertEqual(self.retained_status(), "offline")

    def retained_status(self, source="+"):
        return self.run_program("mosquitto_sub", "-h", "127.0.0.1", "-p", self.port, "-C", 1, "-W",
                                PATIENCE_S, "-t", f"faceident/{source}/status").stdout.strip()

    def test_camera_that_is_down_from_the_start_is_offline(self):
        self.start_broker()
        for name, source in [("refusing", f"rtspsrc location=rtsp://127.0.0.1:{self.guarded_port}"
                                          " ! decodebin"),
                             ("missing", "filesrc location=gone ! decodebin"),
                             ("unplugged", "v4l2src device=gone"),
                             ("empty", "videotestsrc num-buffers=0")]:
            with self.subTest(name):
                self.start(*(f"gst-launch-1.0 -q {source} ! faceident source-id={name} ! queue "
                             f"! faceidentmqtt {self.uri} ! fakesink").split(),
                           stderr=subprocess.DEVNULL).wait(PATIENCE_S)
                self.assertEqual(self.retained_status(name), "offline")

    def test_silent_camera_is_offline_beside_one_that_works(self):
        self.start_broker()
        self.start(*("gst-launch-1.0 -q appsrc ! faceident source-id=silent ! funnel name=both "
                     f"! faceidentmqtt {self.uri} ! fakesink videotestsrc is-live=true "
                     "! faceident source-id=working ! both.").split())
        self.assertEqual(self.retained_status("silent"), "offline")
        wait_for(lambda: self.retained_status("working") == "online")

    def test_camera_is_online_though_its_frames_lose_their_metadata(self):
        self.start_broker()
        subscriber = Subscriber(self)
        self.start(*("gst-launch-1.0 -q videotestsrc is-live=true ! faceident ! jpegenc "
                     f"! faceidentmqtt {self.uri} ! fakesink").split())
        subscriber.until("online")

    def test_peer_that_accepts_and_closes_gets_a_warning_and_retries(self):
        for scheme in "mqtt", "mqtts":
            with self.subTest(scheme), socket.create_server(("127.0.0.1", 0)) as peer:
                peer.settimeout(PATIENCE_S)
                with open(self.scratch / "output", "w") as output:
                    process = self.start_empty_room(
                        f"uri={scheme}://127.0.0.1:{peer.getsockname()[1]}", stdout=output)
                for _ in range(3):
                    peer.accept()[0].close()
                wait_for(lambda: "will keep trying" in (self.scratch / "output").read_text())
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(PATIENCE_S), 0)

    def test_each_event_comes_once_through_a_late_start_and_a_restart(self):
        subscriber = self.prepare_subscriber()
        camera = Camera(self, f"{self.uri} max-age=600")
        camera.visit()
        self.assertIn("refused", camera.warning())

        broker = self.start_broker()
        subscriber.until("left")
        wait_for(lambda: camera.mqtt.published == 3)
        self.stop_broker(broker)
        camera.visit()
        self.start_broker()
        subscriber.until("left")
        camera.stop()
        subscriber.until("offline")
        self.assertEqual([event["event"] for event in subscriber.events()], VISIT * 2)
        self.assertEqual(len({event["visit"] for event in subscriber.events()}), 2)

    def test_stale_sightings_are_dropped_and_counted(self):
        subscriber = self.prepare_subscriber()
        camera = Camera(self, f"{self.uri} max-age=0.3")
        camera.visit()
        wait_for(lambda: camera.mqtt.dropped == 3)
        self.start_broker()
        subscriber.until("online")
        camera.stop()
        subscriber.until("offline")
        self.assertEqual(subscriber.events(), [])

    def test_frozen_broker_stalls_neither_the_video_nor_the_stop(self):
        broker = self.start_broker()
        camera = Camera(self, self.uri)
        camera.visit()
        wait_for(lambda: camera.mqtt.published == 3)
        broker.send_signal(signal.SIGSTOP)
        os.waitpid(broker.pid, os.WUNTRACED)
        camera.visit()
        camera.stop()
        self.assertEqual((camera.mqtt.published, camera.mqtt.dropped), (3, 3))

    def make_certificate(self, name, address):
        self.run_program(*(f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                           f"-keyout {name}.key -out {name}.pem -subj /CN={name} "
                           f"-addext subjectAltName=IP:{address}").split())

    def start_guarded_broker(self, certified_address="127.0.0.1"):
        self.make_certificate("broker", certified_address)
        self.run_program("mosquitto_passwd", "-c", "-b", "users", "camera", PASSWORD)
        (self.scratch / "password").write_text(f"\ufeff{PASSWORD}\r\n", encoding="utf-8")
        self.start_broker("certfile broker.pem\nkeyfile broker.key\npassword_file users\n")
        return (f"uri=mqtts://127.0.0.1:{self.guarded_port} username=camera "
                f"password-file={self.scratch}/password")

    def test_tls_with_a_password_that_stays_out_of_logs(self):
        settings = self.start_guarded_broker()
        subscriber = Subscriber(self)
        done = self.launch(f"-v -m {PORTRAIT} ! imagefreeze num-buffers=5 "
                           f"! faceident gallery=people ! faceidentmqtt {settings} "
                           "ca-file=broker.pem ! fakesink",
                           env={**os.environ, "GST_DEBUG": "4,faceident*:9"})
        self.assertEqual(subscriber.whole_run(), ["online", *VISIT, "offline"])
        self.assertNotIn(PASSWORD, done.stdout + done.stderr)

    def assert_kept_out(self, settings, words):
        camera = Camera(self, settings)
        camera.visit()
        self.assertRegex(camera.warning(), words)
        self.assertEqual(camera.mqtt.published, 0)

    def test_untrusted_certificate_and_wrong_password_are_explained(self):
        settings = self.start_guarded_broker()
        self.make_certificate("other", "127.0.0.1")
        self.assert_kept_out(settings, "certificate")
        self.assert_kept_out(f"{settings} ca-file={self.scratch}/other.pem", "certificate")
        (self.scratch / "password").write_text("guess")
        self.assert_kept_out(f"{settings} ca-file={self.scratch}/broker.pem", "not authorised")

    def test_certificate_for_another_host_is_refused(self):
        settings = self.start_guarded_broker("127.0.0.2")
        self.assert_kept_out(f"{settings} ca-file={self.scratch}/broker.pem", "host name")

    def test_bad_settings_are_errors(self):
        here = f"127.0.0.1:{self.port}"
        for settings, words in [
            (f"uri={here}", "mqtt://HOST"),
            (f"uri=http://{here}", "mqtt://HOST"),
            ("uri=mqtt://", "mqtt://HOST"),
            (f"uri=mqtt://camera:hunter2@{here}", "password-file"),
            (f"uri=mqtt://{here}/faces", "topic"),
            (f"{self.uri} topic=a/+", "topic"),
            (f"{self.uri} ca-file=ca.pem", "mqtts://"),
            (f"uri=mqtts://{here} ca-file=gone.pem", "gone.pem"),
            (f"{self.uri} password-file=secret", "username"),
            (f"{self.uri} username=camera password-file=gone", "gone"),
        ]:
            with self.subTest(settings):
                done = self.launch(f"fakesrc num-buffers=1 ! faceidentmqtt {settings} ! fakesink",
                                   status=255)
                self.assertIn(words, done.stderr)
                self.assertNotIn("hunter2", done.stderr)


if __name__ == "__main__":
    unittest.main()
