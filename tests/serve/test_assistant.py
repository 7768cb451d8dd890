"""What the service leaves on a broker for Home Assistant. tests/stress has the real thing."""

import json
import re

import cameras
import service
import support
from service import AWKWARD_NAME, wait_for


def devices(retained):
    """{name: {key: entity}}"""
    found = [json.loads(payload) for topic, payload in retained.items()
             if re.fullmatch(r"homeassistant/device/faceident_[a-zA-Z0-9_-]+/config", topic)]
    return {device["device"]["name"]: device["components"] for device in found}


class Assistant(service.TestCase):
    def setUp(self):
        super().setUp()
        self.broker = self.start_broker()

    def wait_for_devices(self, *names):
        return wait_for(lambda: set(found := devices(self.broker.retained())) == set(names)
                        and (found or True), f"the devices {names}")

    def test_a_visit_is_followed_and_nothing_retained_looks_like_one(self):
        door = cameras.start(self)
        running = self.serve(f"{self.broker.section}presence-seconds=3\n"
                             f"[camera a+b]\nuri={door.uri}")
        running.enrol(AWKWARD_NAME, "Curie")
        found = self.wait_for_devices(AWKWARD_NAME, "a+b")
        person, camera = found[AWKWARD_NAME], found["a+b"]
        presence, seen = person["presence"]["state_topic"], person["last_seen"]["state_topic"]
        events, portrait = camera["face"]["state_topic"], camera["last_visitor"]["image_topic"]
        self.assertEqual(len({one["unique_id"] for one in (person | camera).values()}), 6)
        self.assertEqual(person["presence"]["off_delay"], 3)
        self.assertIn("stranger", camera["face"]["event_types"])
        status = camera["face"]["availability_topic"]
        wait_for(lambda: self.broker.retained().get(status) == "online")

        listener = service.Subscriber(self.broker)
        self.addCleanup(listener.close)
        listener.until(presence, b"OFF")
        door.show("Curie")
        heard = listener.until(presence, b"ON") + listener.until(presence, b"ON")
        self.assertIn((portrait, b"\xff\xd8"), [(topic, data[:2]) for topic, _, data in heard])
        retained = self.broker.retained()
        self.assertEqual(json.loads(retained[seen])["source"], "a+b")
        self.assertNotEqual(retained.get(presence), "ON")
        self.assertFalse({events, portrait} & set(retained))

        door.show()
        listener.until(presence, b"OFF")
        door.show("Planck")
        listener.until(events, b'"event":"stranger"')

        # A broker that has lost everything is told it again, but of no sighting.
        wait_for(lambda: len(running.list("visits")) == 1, "her visit")
        retained = self.broker.retained()
        self.broker.kill()
        self.broker.start()
        wait_for(lambda: self.broker.retained() == retained, "the same messages")

    def test_whoever_is_erased_leaves_nothing_however_it_is_done(self):
        others = {"homeassistant/device/lamp/config": "{}", "elsewhere/people/1/seen": "{}"}
        for topic, payload in others.items():
            self.broker.publish(topic, payload, "-r")
        running = self.serve(self.broker.section + "[camera old]\nuri=file:///none")
        ids = {who: running.enrol(who, who)["id"] for who in ["Curie", "Planck", "Einstein"]}
        for person in self.wait_for_devices("old", *ids).values():
            if "last_seen" in person:
                self.broker.publish(person["last_seen"]["state_topic"],
                                    '{"time":"2020-01-01T00:00:00Z","source":"old"}', "-r")

        running.call("PATCH", f"people/{ids['Curie']}", {"name": "Marie"})
        self.wait_for_devices("old", "Marie", "Planck", "Einstein")
        running.call("DELETE", f"people/{ids['Curie']}")
        self.faceident("remove", "people.db", "Planck")
        self.wait_for_devices("old", "Einstein")
        running.stop()

        self.faceident("remove", "people.db", "Einstein")
        self.serve(self.broker.section)
        wait_for(lambda: self.broker.retained() == others | {"faceident/old/status": "offline"},
                 "a clean broker")

    def test_two_services_share_people_and_keep_their_own_cameras(self):
        first = self.serve(self.broker.section + "[camera door]\nuri=file:///none")
        first.enrol("Marie", "Curie")
        self.wait_for_devices("Marie", "door")
        (self.scratch / "second").mkdir()
        second = service.Service(self.scratch / "second", keys="gallery=../people.db",
                                 text=self.broker.section + "[camera yard]\nuri=file:///none")
        self.addCleanup(second.stop)
        self.wait_for_devices("Marie", "door", "yard")
        first.configure(self.broker.section)
        first.reload()
        self.wait_for_devices("Marie", "yard")


if __name__ == "__main__":
    support.main()
