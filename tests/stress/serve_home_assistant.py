"""A real Home Assistant discovers the service's entities through mosquitto, and follows a visit.

Takes the folder for Home Assistant, which is installed there if need be.
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import cameras
import service
import support
from service import wait_for

PYTHON = "python=3.14"
HOME_ASSISTANT = "homeassistant==2026.12.4"
INTEGRATIONS = ["mqtt", "http", "image", "camera", "stream", "hassio"]
PRESENCE = "binary_sensor.marie_curie_presence"


def install(prefix):
    """With what the integrations that MQTT loads would otherwise install as it runs."""
    pip = [prefix / "bin/uv", "pip", "install", "-q", "--python", prefix / "bin/python"]
    if not pip[0].exists():
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels",
                        "-c", "conda-forge", PYTHON, "uv"], check=True)
    subprocess.run([*pip, HOME_ASSISTANT], check=True)
    package = next(prefix.glob("lib/python*/site-packages/homeassistant"))
    needs = [need for name in INTEGRATIONS for need in json.loads(
        (package / "components" / name / "manifest.json").read_text()).get("requirements", [])]
    subprocess.run([*pip, "-c", package / "package_constraints.txt", *needs], check=True)


class HomeAssistant:
    def __init__(self, folder, *ports):
        self.folder, self.ports = folder, ports
        folder.mkdir()
        (folder / "configuration.yaml").touch()

    def start(self):
        self.process = subprocess.Popen(
            [PREFIX / "bin/python", "-I", Path(__file__).with_name("home_assistant.py"),
             self.folder, *map(str, self.ports)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.ask()

    def stop(self):
        if self.process.returncode is None:
            self.process.communicate(timeout=service.PATIENCE_S)

    def log(self):
        return (self.folder / "log").read_text()

    def ask(self, image=""):
        print(image, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, self.log()
        return json.loads(line)

    def states(self):
        return self.ask()["states"]

    def count_arrivals(self):
        return self.ask()["changes"].count([PRESENCE, "on"])

    def state(self, entity):
        return self.states().get(entity, {}).get("state")

    def wait_for(self, entity, state):
        try:
            wait_for(lambda: self.state(entity) == state, f"{entity} to be {state}")
        except AssertionError:
            print(self.states(), self.log(), file=sys.stderr)
            raise


class Following(service.TestCase):
    def test_a_visit(self):
        broker, door = self.start_broker(), cameras.start(self)
        running = self.serve(f"{broker.section}presence-seconds=6\n[camera door]\nuri={door.uri}")
        person = running.enrol("Marie Curie", "Curie")["id"]
        running.enrol(service.AWKWARD_NAME, "Einstein")
        home = HomeAssistant(self.scratch / "home", self.reserve_port(), broker.port)
        self.addCleanup(home.stop)
        home.start()

        def last_event():
            attributes = home.states()["event.door_face"]
            return attributes.get("event_type"), attributes.get("name")

        home.wait_for(PRESENCE, "off")
        home.wait_for("binary_sensor.door_online", "on")
        wait_for(lambda: f"{service.AWKWARD_NAME} Presence" in
                 [one.get("friendly_name") for one in home.states().values()])

        door.show("Curie")
        home.wait_for(PRESENCE, "on")
        home.wait_for("sensor.marie_curie_where", "door")
        wait_for(lambda: last_event() == ("identified", "Marie Curie"), "her event")
        self.assertEqual(home.ask("image.door_last_visitor")["image"][:4], "ffd8")
        time.sleep(10)  # A visit that outlasts presence-seconds is still one arrival.
        door.show()
        home.wait_for(PRESENCE, "off")
        self.assertEqual(home.count_arrivals(), 1)

        door.show("Planck")
        wait_for(lambda: last_event() == ("stranger", None), "the stranger")
        door.kill()
        home.wait_for("event.door_face", "unavailable")
        last_seen = home.state("sensor.marie_curie_last_seen")
        self.assertRegex(last_seen, r"^\d{4}-")
        self.assertNotRegex(home.log(), r"(WARNING|ERROR).*(mqtt|template)")

        # Neither the broker's return nor Home Assistant's own is a sighting.
        broker.kill()
        broker.start()
        wait_for(lambda: len(broker.retained()) > 5, "the service to be back")
        wait_for(lambda: [PRESENCE, "unavailable"] in home.ask()["changes"], "the outage")
        home.wait_for(PRESENCE, "off")
        self.assertEqual(home.count_arrivals(), 1)
        home.stop()
        home.start()
        home.wait_for(PRESENCE, "off")
        home.wait_for("sensor.marie_curie_last_seen", last_seen)
        self.assertEqual(home.count_arrivals(), 0)

        running.call("DELETE", f"people/{person}")
        wait_for(lambda: not [entity for entity in home.states() if "marie" in entity], "erasure")


if __name__ == "__main__":
    PREFIX = Path(sys.argv.pop(1)).resolve()
    if not shutil.which("micromamba"):
        print("SKIP home-assistant: there is no micromamba")
        sys.exit(support.SKIPPED_STATUS)
    install(PREFIX)
    support.main()
