"""The HTTP API. The client in support/service.py holds every reply to openapi.yaml."""

import collections
import re
import sys
import unittest

import yaml

import cameras
import service
import support
from service import AWKWARD_NAME


class TestCase(service.TestCase):
    def setUp(self):
        super().setUp()
        self.service = self.serve_archive()
        self.call, self.list = self.service.call, self.service.list
        self.curie, self.einstein, self.planck = (group["group"] for group in self.list("groups"))

    def names(self):
        return collections.Counter(visit["name"] for visit in self.list("visits") if visit["name"])

    def sizes(self, **params):
        return [group["visits"] for group in self.list("groups", **params)]

    def visits_of(self, group):
        return [visit["visit"] for visit in self.list("visits", group=group)]


class Visits(TestCase):
    def test_they_are_those_of_the_command_paged_and_filtered(self):
        visits = self.list("visits", limit=4)
        self.assertEqual([round(visit["start"]) for visit in visits], [16, 12, 8, 8, 4, 0])
        printed = support.json_lines(self.faceident("visits", "history.db", "--json").stdout)
        self.assertCountEqual([{key: visit[key] for key in printed[0]} for visit in visits],
                              printed)
        self.assertEqual(self.sizes(limit=1), [3, 2, 1])
        self.assertEqual(self.list("sources"), [str(self.video)])

        self.assertEqual(self.list("visits", source=self.video), visits)
        self.assertEqual(self.list("visits", since=visits[1]["date"]), visits[:2])
        self.assertEqual(self.list("visits", until="2001-01-01"), [])
        self.assertEqual(self.call("GET", f"visits/{visits[0]['visit']}"), visits[0])
        self.assertEqual(self.call("GET", f"visits/{visits[0]['visit']}/portrait")[:2], b"\xff\xd8")
        for wrong in {"limit": 0}, {"limit": 1001}, {"since": "today"}, {"cursor": "x"}, {"nme": 1}:
            self.call("GET", "visits", status=400, **wrong)
        self.call("GET", "visits", status=404, name="Nobody")

    def test_a_video_is_served_whole_or_in_part_and_nothing_else_is(self):
        path, data = f"/api/visits/{self.visits_of(self.planck)[0]}/video", self.video.read_bytes()
        for wanted, status, part in [("", 200, data), ("bytes=0-", 206, data),
                                     ("bytes=10-19", 206, data[10:20]),
                                     ("bytes=-7", 206, data[-7:]),
                                     ("bytes=5-99999999", 206, data[5:]),
                                     ("bytes=0-1,5-6", 200, data), ("bytes=99999999-", 416, b"")]:
            reply = self.service.request("GET", path,
                                         headers=self.service.authorization() | {"Range": wanted})
            self.assertEqual((reply.status, reply.body), (status, part), wanted)
        for target in ("/api/visits/..%2F..%2Ftoken/video", "/token", "/..%2Ftoken", "/serve.conf",
                       "/api/visits/%ff/video", "/api/visits//video"):
            self.assertIn(self.service.request("GET", target).status, [400, 404], target)

    def test_what_another_process_indexes_arrives_live_and_can_be_forgotten(self):
        events = self.listen(self.service)
        video = cameras.encode([cameras.scene("Einstein")], self.scratch / "more.mkv")
        self.faceident("index", "history.db", video)
        visit = events.next("visit", group=self.einstein)["visit"]

        video.touch()
        self.call("GET", f"visits/{visit}/video")
        video.unlink()
        self.call("GET", f"visits/{visit}/video", status=404)
        video.symlink_to("token")
        self.call("GET", f"visits/{visit}/video", status=404)
        self.assertEqual(self.call("DELETE", f"visits/{visit}"), {"visits": 1})
        self.assertEqual(self.call("DELETE", f"groups/{self.curie}"), {"visits": 3})
        self.call("DELETE", "visits/", status=404)
        self.call("GET", f"visits/{visit}/portrait", status=404)
        self.assertEqual(self.sizes(), [2, 1])


class Corrections(TestCase):
    def test_each_is_undone(self):
        self.service.enrol("Albert", "Einstein")
        curie, einstein = self.visits_of(self.curie), self.visits_of(self.einstein)

        def state():
            return self.list("visits"), self.list("groups"), self.list("people")
        before = state()
        for path, body, names, sizes in [
            (f"groups/{self.curie}/name", {"name": "Marie"}, {"Marie": 3, "Albert": 2}, [3, 2, 1]),
            (f"groups/{self.planck}/name", {"name": "Albert"}, {"Albert": 3}, None),
            (f"visits/{curie[0]}/name", {"name": "Marie"}, {"Marie": 3, "Albert": 2}, [3, 2, 1]),
            (f"visits/{einstein[0]}/reject", None, {"Albert": 1}, [3, 1, 1, 1]),
            (f"groups/{self.curie}/split", {"visits": curie[:1]}, {"Albert": 2}, [2, 2, 1, 1]),
            (f"groups/{self.curie}/ignore", None, {"Albert": 2}, [2, 1]),
        ]:
            with self.subTest(path):
                change = self.call("POST", path, body)
                self.assertEqual(self.names(), names)
                self.assertEqual(self.sizes(), sizes or self.sizes())
                self.call("POST", "undo", change)
                self.assertEqual(state(), before)
                self.call("POST", "undo", change, 404)

    def test_groups_are_merged_and_brought_back(self):
        self.call("POST", f"groups/{self.planck}/merge", {"into": self.einstein})
        self.assertEqual(self.sizes(), [3, 3])
        self.call("POST", f"groups/{self.curie}/ignore")
        self.assertEqual((self.sizes(which="ignored"), len(self.list("visits"))), ([3], 3))
        self.call("POST", f"groups/{self.curie}/unignore")
        self.assertFalse(self.call("GET", f"groups/{self.curie}")["ignored"])

    def test_undoing_a_repeated_naming_keeps_the_first_ones_photos(self):
        self.call("POST", f"groups/{self.curie}/name", {"name": "Marie"})
        people = self.list("people")
        self.call("POST", "undo", self.call("POST", f"groups/{self.curie}/name", {"name": "Marie"}))
        self.assertEqual(self.list("people"), people)

    def test_a_name_reaches_the_cameras_and_undo_takes_it_from_them(self):
        door = cameras.start(self, "Curie")
        visit = self.visits_of(self.curie)[0]
        change = self.call("POST", f"visits/{visit}/name", {"name": "Marie"})
        self.service.configure(f"[camera door]\nuri={door.uri}")
        self.service.reload()
        service.wait_for(lambda: self.service.names_in_view("door") == ["Marie"], "her name")
        self.call("GET", "cameras/door/frame")
        self.call("GET", "cameras/door/frame.jpg")
        self.call("PUT", "cameras/door/zones", {"zones": ""})
        self.call("POST", "undo", change)
        service.wait_for(lambda: self.service.names_in_view("door") == [None], "a stranger")

    def test_one_follows_its_person_through_a_rename_and_a_merge(self):
        albert, other = (self.service.enrol(name, who)["id"]
                         for name, who in [("Albert", "Einstein"), ("Other", "Hopper")])
        self.call("POST", f"visits/{self.visits_of(self.einstein)[0]}/reject")
        self.call("PATCH", f"people/{albert}", {"name": "A. Einstein"})
        self.assertEqual(self.names(), {"A. Einstein": 1})
        self.call("POST", f"people/{albert}/merge", {"into": other})
        self.assertEqual(self.names(), {"Other": 1})
        self.call("DELETE", f"people/{other}")
        self.service.stop()
        self.assertNotRegex((self.scratch / "history.db").read_bytes(), b"Albert|Einstein|Other")

    def test_bad_bodies_change_nothing(self):
        for body in [b"", b"[]", b"{", b'{"name":1}', b'{"name":""}', b'{"name":"\xff"}',
                     b'{"name":"\\ud800\\u0041"}', b'{"name":"\\udc00"}', b'{"name":"a\\u0000b"}',
                     b"[" * 900000, b'{"name":"%s"}' % (b"a" * 257)]:
            with self.subTest(body[:40]):
                self.call("POST", f"groups/{self.curie}/name", body, 400)
        self.assertEqual(self.list("people"), [])
        self.call("POST", f"groups/{self.curie}/name", {"name": "😀 \\ \\u"})
        self.assertEqual(self.names(), {"😀 \\ \\u": 3})


class People(TestCase):
    def test_from_a_photo_to_erasure(self):
        both = cameras.photo("Curie", "Planck").read_bytes()
        self.call("POST", "people", both, 422, name="Max")
        self.call("POST", "people", cameras.photo().read_bytes(), 422, name="Max")
        self.call("POST", "people", b"no photo", 422, name="Max")
        first = self.call("POST", "people", both, name=AWKWARD_NAME, face=2)
        self.assertEqual([face["name"] for face in self.call("POST", "faces", both)["faces"]],
                         [None, AWKWARD_NAME])
        self.assertEqual(self.list("visits", name=AWKWARD_NAME),
                         self.list("visits", group=self.planck))

        second = self.service.enrol("Max", "Planck")
        self.assertIn("same-person",
                      [one["finding"] for one in self.call("GET", "findings")["findings"]])
        self.call("PATCH", f"people/{first['id']}", {"name": "Max"}, 400)
        self.call("POST", f"people/{first['id']}/merge", {"into": second["id"]})
        self.call("PATCH", f"people/{second['id']}", {"name": "Max Planck"})
        self.service.enrol("Albert", "Einstein")
        person, = self.list("people", search="pla")
        self.assertEqual(len(person["photos"]), 2)
        self.assertEqual([(one["name"], round(one["start"]))
                          for one in self.call("GET", "last-seen")["visits"]],
                         [("Albert", 12), ("Max Planck", 8)])
        self.assertEqual([one["name"] for one in self.list("people", limit=1)],
                         ["Albert", "Max Planck"])

        self.assertEqual(self.call("GET", f"photos/{first['photo']}/portrait")[:2], b"\xff\xd8")
        self.call("DELETE", f"photos/{first['photo']}")
        self.call("DELETE", f"photos/{second['photo']}", status=409)
        self.assertEqual(self.call("DELETE", f"people/{second['id']}"), {"visits": 1})
        self.assertEqual((self.call("GET", "status")["people"], self.sizes()), (1, [3, 2]))
        self.call("DELETE", f"people/{second['id']}", status=404)


class Description(service.TestCase):
    def test_the_file_has_the_routes_and_their_parameters(self):
        table = (support.SOURCES / "gst/tool/serve/routes.c").read_text()
        routes = re.findall(r'\{ "(\w+)", "(/api/[^"]*)", \w+, \w+, (\w+),\s*(?:NULL|"(.*)") \}',
                            table)
        self.assertEqual({route[:2] for route in routes}, service.OPERATIONS)
        for method, path, body, keys in routes:
            described = [one["name"] for one in service.parameters(method, path)]
            self.assertCountEqual(described, keys.split() + re.findall(r"\{(\w+)\}", path), path)
            self.assertEqual("requestBody" in service.SPEC["paths"][path][method.lower()],
                             body != "NONE", path)

    def test_it_is_served_and_so_is_every_file_of_the_page(self):
        running = self.serve()
        self.assertEqual(yaml.load(running.call("GET", "openapi.yaml"), yaml.CSafeLoader),
                         service.SPEC)
        for file in (support.SOURCES / "gst/tool/serve/web").iterdir():
            self.assertEqual(running.request("GET", f"/{file.name}").body, file.read_bytes())
        wrong = running.request("PUT", "/api/people")
        self.assertEqual((wrong.status, wrong.headers["Allow"]), (405, "GET, POST"))


def tearDownModule():
    if len(sys.argv) == 1:
        unittest.TestCase().assertEqual(service.OPERATIONS - service.exercised, set())


if __name__ == "__main__":
    support.main()
