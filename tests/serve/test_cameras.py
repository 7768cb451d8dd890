"""The service's cameras, which are RTSP servers on the loopback interface."""

import datetime
import io
import json
import signal
import stat
import time
import urllib.parse

from PIL import Image

import cameras
import service
import support
from service import wait_for


def section(name, uri, *lines):
    return "\n".join([f"[camera {name}]", f"uri={uri}", *lines, ""])


class Cameras(service.TestCase):
    def visit_under_way(self, running, name):
        return wait_for(lambda: running.camera(name)["in_view"], f"a visit at {name}")[0]["visit"]

    def test_one_that_refuses_stalls_or_dies_is_restarted_alone(self):
        door, port = cameras.start(self, "Curie"), self.reserve_port()
        running = self.serve(section("door", door.uri)
                             + section("yard", f"rtsp://127.0.0.1:{port}/stream", "timeout=4"))
        self.assertIn("connect", running.wait_for_camera("yard", "offline")["reason"])
        visit = self.visit_under_way(running, "door")

        yard = cameras.start(self, port=port)
        self.assertIsNone(running.wait_for_camera("yard", "online")["reason"])
        yard.process.send_signal(signal.SIGSTOP)  # As when its cable is pulled.
        self.assertIn("No frame came for 4 s", running.wait_for_camera("yard", "offline")["reason"])
        yard.process.send_signal(signal.SIGCONT)
        running.wait_for_camera("yard", "online")
        yard.kill()
        self.assertEqual(running.wait_for_camera("yard", "offline")["fps"], 0)

        self.assertEqual(self.visit_under_way(running, "door"), visit)
        self.assertGreater(running.camera("door")["fps"], 0)
        running.stop()
        stored = support.json_lines(self.faceident("visits", "history.db", "--json").stdout)
        self.assertEqual([(one["visit"], one["source"]) for one in stored], [(visit, "door")])

    def test_sighup_touches_only_what_changed_and_a_mistake_nothing(self):
        uri = cameras.start(self, "Curie").uri
        running = self.serve("".join(section(name, uri) for name in ["same", "changed", "gone"]))
        before = {name: self.visit_under_way(running, name) for name in ["same", "changed", "gone"]}

        running.configure(section("same", uri, "top=many"))
        self.assertIn("[camera same] top must be", running.reload())
        self.assertEqual({name: self.visit_under_way(running, name) for name in before}, before)

        running.configure(section("new", uri) + section("same", uri, "# A remark.")
                          + section("changed", uri, "top=1"))
        running.reload()
        self.assertEqual([one["name"] for one in running.list("cameras", limit=2)],
                         ["new", "same", "changed"])
        self.visit_under_way(running, "new")
        self.assertNotEqual(self.visit_under_way(running, "changed"), before["changed"])
        self.assertEqual(self.visit_under_way(running, "same"), before["same"])
        wait_for(lambda: {one["visit"] for one in running.list("visits")}
                 == {before["changed"], before["gone"]}, "the visits that ended")

    def test_a_file_plays_once_in_real_time(self):
        video = cameras.encode([cameras.scene("Curie")] * 2, self.scratch / "clip.mp4")
        running = self.serve()
        events, start = self.listen(running), time.time()
        running.configure(section("clip", video.as_uri()))
        running.reload()

        visit = events.next("visit", source="clip", video=False)
        self.assertGreater(time.time() - start, 1.8)
        self.assertLess(start - 1, datetime.datetime.fromisoformat(visit["time"]).timestamp())
        self.assertIsNone(running.wait_for_camera("clip", "ended")["reason"])
        running.reload()
        self.assertEqual(running.camera("clip")["state"], "ended")
        running.call("GET", f"visits/{visit['visit']}/video", status=404)

    def test_a_frame_has_its_boxes_and_zones_apply_at_once_and_last(self):
        name = "front/door #1"
        path = f"cameras/{urllib.parse.quote(name, safe='')}"
        door = cameras.start(self, "Curie", "Planck")
        running = self.serve("# Keep me.\n" + section(name, door.uri))
        running.enrol("Max", "Planck")
        (self.scratch / "serve.conf").chmod(0o640)
        running.wait_for_camera(name, "online")

        def faces():
            return running.call("GET", f"{path}/frame")["faces"]
        wait_for(lambda: [face["name"] for face in faces()] == [None, "Max"], "both faces")
        x, y, width, height = faces()[1]["box"]
        self.assertAlmostEqual(x + width / 2, 0.75, delta=0.05)
        self.assertAlmostEqual(y + height / 2, 0.52, delta=0.08)
        self.assertEqual(Image.open(io.BytesIO(running.call("GET", f"{path}/frame.jpg"))).size,
                         cameras.scene().size)

        running.call("PUT", f"{path}/zones", {"zones": "0,0 1,1\n[mqtt]"}, 400)
        running.call("PUT", f"{path}/zones", {"zones": "0.5,0 1,0\n1,1 0.5,1"})
        wait_for(lambda: running.names_in_view(name) == ["Max"], "the zone to apply")
        visit = self.visit_under_way(running, name)
        self.assertRegex((self.scratch / "serve.conf").read_text(),
                         r"(?s)# Keep me.*\nzones=0.5,0 1,0 1,1 0.5,1\n")
        self.assertEqual(stat.S_IMODE((self.scratch / "serve.conf").stat().st_mode), 0o640)
        running.reload()
        self.assertEqual(self.visit_under_way(running, name), visit)

    def test_a_password_lets_it_in_and_is_shown_nowhere(self):
        guarded = f"127.0.0.1:{cameras.start(self, login=['viewer', 'hunter@2']).port}"
        down = f"127.0.0.1:{self.reserve_port()}"
        failing = [f"rtsp://viewer:hunter3@{guarded}/stream",
                   f"rtsp://viewer:hunter%402@{guarded}/none",
                   f"rtsp://{down}/user=viewer_password=hunter2",
                   f"http://viewer:hunter2@{down}/video",
                   f"http://{down}/video?user=viewer&password=hunter2"]
        running = self.serve(section("door", f"rtsp://viewer:hunter%402@{guarded}/stream")
                             + "".join(section(i, uri) for i, uri in enumerate(failing)))
        running.wait_for_camera("door", "online")
        reasons = [running.wait_for_camera(str(i), "offline")["reason"]
                   for i in range(len(failing))]
        self.assertRegex(reasons[0], "[Aa]uthorized")
        shown = json.dumps([running.list("cameras"), running.call("GET", "status")])
        running.stop()
        self.assertNotIn("hunter", shown + running.log())


if __name__ == "__main__":
    support.main()
