"""The command and the elements with a PostgreSQL server, and `faceident copy`."""

import contextlib
import os
import select
import signal
import socket
import socketserver
import threading
import time
import unittest

import galleries
import postgres
import support
import test_gallery
import videos
from galleries import face
from videos import Gst, NAME, PORTRAIT

server = postgres.Server()


def setUpModule():
    unittest.enterModuleContext(server)


class Rules(test_gallery.Rules):
    """What holds for a file holds on a server."""

    def new_gallery(self):
        return server.new_database()


class TestCase(galleries.TestCase):
    def setUp(self):
        super().setUp()
        self.uri = server.new_database()

    def enroll(self, name=NAME, uri=None, **options):
        return self.faceident("enroll", uri or self.uri, support.HOPPER, "--name", name, **options)


class Command(TestCase):
    def test_copy_there_and_back(self):
        self.make_people("Ada", "Bob", "Zoë", "Gone")
        self.save(b"caf\xe9.jpg", face(0, 1))
        self.faceident("enroll", "g.db", os.fsdecode(b"caf\xe9.jpg"), "--name", "Ada")
        self.faceident("enroll", "g.db", "people")
        self.faceident("rename", "g.db", "Gone", "ada")
        self.faceident("remove", "g.db", "Zoë")
        before = (self.scratch / "g.db").read_bytes()

        self.assertEqual(self.lines("copy", "g.db", self.uri), [{"copied": "gallery", "rows": 15}])
        self.faceident("copy", self.uri, "back.db")
        self.assertIn("already", self.faceident("copy", self.uri, "g.db", status=1).stderr)
        self.assertEqual((self.scratch / "g.db").read_bytes(), before)
        self.assertEqual((self.scratch / "back.db").stat().st_mode & 0o777, 0o600)
        for gallery in self.uri, "back.db":
            self.assertEqual(self.lines("list", gallery), self.lines("list", "g.db"))
            self.assertEqual(self.names_in(gallery, "people"), ["Ada", "Bob", "ada", None])
            [new] = self.lines("enroll", gallery, support.HOPPER)
            self.assertEqual((new["id"], new["photo"]), (5, 6))

    def test_nothing_is_made_by_mistake(self):
        for words in ("list", self.uri), ("remove", self.uri, "Ada"):
            self.assertIn("no gallery at", self.faceident(*words, status=1).stderr)
        for source in self.uri, ".", "typo.db", support.HOPPER:
            for target in "new.db", self.uri:
                self.assertIn(str(source), self.faceident("copy", source, target, status=1).stderr)
        self.faceident("copy", self.uri, "new.db", "--only", "people", status=2)
        self.assertEqual(os.listdir(self.scratch), [])
        self.assertEqual(server.sql(self.uri, r"\dn faceident*"), [])

    def test_machines_with_different_models_keep_each_their_templates(self):
        self.enroll()
        (self.scratch / "basic").mkdir()
        basic = {**os.environ, "FACEIDENT_MODEL_DIR": str(self.scratch / "basic")}
        self.assertEqual(self.names_in(self.uri, support.HOPPER, env=basic), [NAME])
        self.assertEqual(server.sql(self.uri, "SELECT count(*) FROM faceident_gallery.templates"),
                         ["2"])
        server.sql(self.uri, "UPDATE faceident_gallery.portraits SET data = ''")
        for env in basic, os.environ:
            self.assertEqual(self.names_in(self.uri, support.HOPPER, env=env), [NAME])

    def test_a_password_appears_in_no_message(self):
        self.enroll()
        self.faceident("remove", self.uri, NAME)
        bare = {**os.environ, "GST_DEBUG": "faceident*:7"}
        del bare["PGPASSWORD"]
        self.assertIn("no password", self.faceident("list", self.uri, env=bare, status=1).stderr)
        passwords = self.scratch / "passwords"
        passwords.touch(0o600)
        passwords.write_text(f"*:*:*:*:{server.password}\n")
        self.faceident("list", self.uri, env={**bare, "PGPASSFILE": str(passwords)})

        def said(*words, status):
            done = self.run_program(*words, env=bare, status=status)
            self.assertNotIn(server.password, done.stdout + done.stderr)
            return done.stdout + done.stderr

        def with_password(password):
            return self.uri.replace("@", f":{password}@"), f"{self.uri}?password={password}"

        for number, uri in enumerate(with_password(server.password)):
            self.assertIn(self.uri, said("faceident", "list", uri, status=0))
            self.assertIn(self.uri, said("faceident", "train", uri, status=1))
            self.assertIn(self.uri, said("faceident", "remove", uri, "Ada", status=1))
            self.assertIn(self.uri, said("faceident", "copy", uri, f"{number}.db", status=0)
                          + said("faceident", "copy", f"{number}.db", uri, status=0))
            self.assertIn(self.uri, said("gst-launch-1.0", "videotestsrc", "num-buffers=1", "!",
                                         "faceident", f"gallery={uri}", "!", "fakesink", status=0))
        for uri in with_password(f"wrong{server.password}"):
            self.assertIn("authentication failed", said("faceident", "list", uri, status=1))
        for uri in with_password(f"%z{server.password}"):
            self.assertIn("not a URI", said("faceident", "list", uri, status=1))

    def test_roles_have_only_what_they_are_granted(self):
        database = self.uri.rpartition("/")[2]
        for role in "owner", "camera":
            server.sql(self.uri, f"CREATE ROLE {role} LOGIN PASSWORD '{server.password}'")
        owner, camera = server.uri(database, "owner"), server.uri(database, "camera")
        self.assertIn("permission denied", self.enroll(uri=owner, status=1).stderr)
        server.sql(self.uri, "CREATE SCHEMA faceident_gallery AUTHORIZATION owner")
        self.enroll(uri=owner)
        self.assertIn("permission denied", self.faceident("list", camera, status=1).stderr)
        server.sql(owner, "GRANT USAGE ON SCHEMA faceident_gallery TO camera;"
                          "GRANT SELECT ON ALL TABLES IN SCHEMA faceident_gallery TO camera;"
                          "DELETE FROM faceident_gallery.templates")
        self.assertEqual(self.names_in(camera, support.HOPPER), [NAME])
        self.assertIn("permission denied", self.faceident("remove", camera, NAME, status=1).stderr)

    def test_libpq_is_loaded_only_for_a_server(self):
        for gallery in "g.db", self.uri:
            self.enroll(uri=gallery)
            done = self.run_program("gst-launch-1.0", "videotestsrc", "num-buffers=1", "!",
                                    "faceident", f"gallery={gallery}", "!", "fakesink",
                                    env={**os.environ, "LD_DEBUG": "files"})
            self.assertEqual("libpq" in done.stderr, gallery == self.uri)


class Cameras(TestCase):
    @contextlib.contextmanager
    def camera(self):
        pipeline = Gst.parse_launch(
            f"{PORTRAIT} ! imagefreeze is-live=true ! video/x-raw,framerate=5/1 ! "
            f"faceident gallery={self.uri} ! appsink name=sink max-buffers=1 drop=true")
        pipeline.set_state(Gst.State.PLAYING)
        try:
            yield pipeline
        finally:
            pipeline.set_state(Gst.State.NULL)

    def names(self, camera):
        sample = camera.get_by_name("sink").emit("try-pull-sample", 60 * Gst.SECOND)
        structure = sample.get_buffer().get_custom_meta("GstFaceIdentMeta").get_structure()
        return [one["name"] for one in structure.get_value("faces")]

    def await_names(self, camera, names):
        deadline = time.monotonic() + 60
        while self.names(camera) != names:
            self.assertLess(time.monotonic(), deadline)

    def test_a_camera_goes_on_while_the_server_is_dead_and_then_follows_again(self):
        self.enroll()
        with self.camera() as door:
            self.await_names(door, [NAME])
            server.stop(signal.SIGKILL)
            try:
                warning = door.get_bus().timed_pop_filtered(60 * Gst.SECOND,
                                                            Gst.MessageType.WARNING)
                self.assertIn(self.uri, warning.parse_warning().gerror.message)
                self.assertIn("refused", self.faceident("list", self.uri, status=1).stderr)
                with self.camera() as late:
                    self.await_names(late, [NAME])
                self.assertEqual(self.names(door), [NAME])
            finally:
                server.start()
            self.faceident("rename", self.uri, NAME, "Amazing Grace")
            self.await_names(door, ["Amazing Grace"])
            self.faceident("remove", self.uri, "Amazing Grace")
            self.await_names(door, [None])


class LosesAnAnswer(socketserver.BaseRequestHandler):
    """Stands before the server, and once hangs up when a visit has just been committed."""

    def handle(self):
        with socket.create_connection(("127.0.0.1", server.port)) as upstream:
            sent = b""
            while True:
                side = select.select([self.request, upstream], [], [])[0][0]
                if not (data := side.recv(1 << 16)):
                    return
                if side is self.request:
                    sent += data
                    upstream.sendall(data)
                    continue
                if b"INSERT INTO visits" in sent and b"COMMIT" in data:
                    self.server.commits.append(data)
                    sent = b""
                    if len(self.server.commits) == 1:
                        return
                self.request.sendall(data)


class Histories(TestCase):
    @staticmethod
    def visit(source, location):
        return (f"filesrc location={support.HOPPER} ! jpegdec ! imagefreeze num-buffers=8 ! "
                f"faceident source-id={source} ! faceidenthistory location={location} ! fakesink")

    def play(self, description):
        """Returns the warnings. What could not be stored goes on waiting in this process."""
        pipeline = Gst.parse_launch(description)
        pipeline.set_state(Gst.State.PLAYING)
        kinds, warnings = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.WARNING, []
        while (message := pipeline.get_bus().timed_pop_filtered(120 * Gst.SECOND, kinds)
               ).type == Gst.MessageType.WARNING:
            warnings.append(message.parse_warning().gerror.message)
        pipeline.set_state(Gst.State.NULL)
        self.assertEqual(message.type, Gst.MessageType.EOS)
        return warnings

    def await_true(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.2)

    def counts(self):
        return [(group["visits"], group["sources"]) for group in self.lines("groups", self.uri)]

    def test_one_database_holds_both_and_each_is_copied(self):
        for number, picture in enumerate([support.HOPPER, self.save("a.jpg", face(0)),
                                          self.save("b.jpg", face(0, 3))]):
            videos.ffmpeg(self.scratch, "-loop", 1, "-i", picture, "-t", 1, "-r", 5,
                          f"{number}.avi")
        self.faceident("index", self.uri, "0.avi", "1.avi", "2.avi")
        self.assertEqual(self.counts(), [(2, 2), (1, 1)])
        group = self.lines("groups", self.uri)[0]["group"]
        self.faceident("enroll", self.uri, "--history", self.uri, "--group", group, "--name", "Ada")
        visits = self.lines("visits", self.uri, "--gallery", self.uri)
        self.assertCountEqual([visit["name"] for visit in visits], ["Ada", "Ada", None])

        self.assertIn("--only", self.faceident("copy", self.uri, "h.db", status=2).stderr)
        self.faceident("copy", self.uri, "h.db", "--only", "history")
        self.faceident("copy", self.uri, "g.db", "--only", "gallery")
        both, apart = server.new_database(), server.new_database()
        self.assertEqual([line["copied"] for line in self.lines("copy", self.uri, both)],
                         ["gallery", "history"])
        for file in "h.db", "g.db":
            self.faceident("copy", file, apart)
        for history, gallery in ("h.db", "g.db"), (both, both), (apart, apart):
            self.assertEqual(self.lines("visits", history, "--gallery", gallery), visits)
            self.faceident("forget", history, "--gallery", gallery, "--name", "Ada")
            self.assertEqual([visit["source"] for visit in self.lines("visits", history)],
                             ["0.avi"])
        self.assertEqual(self.lines("visits", self.uri, "--gallery", self.uri), visits)

    def test_a_stranger_at_two_machines_is_one_group(self):
        machines = [threading.Thread(target=self.run_program, args=[
            "gst-launch-1.0", *self.visit(source, self.uri).split()]) for source in "ab"]
        for machine in machines:
            machine.start()
        for machine in machines:
            machine.join()
        self.assertEqual(self.counts(), [(2, 2)])

    def test_visits_wait_for_a_dead_server(self):
        self.assertEqual(self.play(self.visit("before", self.uri)), [])
        server.stop(signal.SIGKILL)
        try:
            for source in "during", "still":
                self.assertIn(self.uri, self.play(self.visit(source, self.uri))[0])
        finally:
            server.start()
        self.await_true(lambda: self.counts() == [(3, 3)])

    def test_a_visit_is_stored_once_though_its_commit_goes_unanswered(self):
        with socketserver.ThreadingTCPServer(("127.0.0.1", 0), LosesAnAnswer) as relay:
            relay.commits, relay.daemon_threads = [], True
            threading.Thread(target=relay.serve_forever).start()
            try:
                self.play(self.visit("door", self.uri.replace(
                    f":{server.port}/", f":{relay.server_address[1]}/")))
                self.await_true(lambda: len(relay.commits) > 1)
            finally:
                relay.shutdown()
        self.assertEqual(self.counts(), [(1, 1)])


if __name__ == "__main__":
    support.main()
