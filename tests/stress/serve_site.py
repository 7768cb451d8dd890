"""Four services, each in a network namespace of its own, share one PostgreSQL server.

The server, the cameras and this script are in a fifth, so the machine's own network is not touched.
"""

import os
import subprocess
import sys
import time

import cameras
import postgres
import service
import support
from service import wait_for

HUB = "10.0.0.1"
N_MACHINES = 4
MAX_SPREAD_S = 2
OUTAGE_S = 60


def ip(*words, before=()):
    subprocess.run([*before, "ip", *words], check=True)


class Site(service.TestCase):
    def add_machine(self, i):
        """Returns its address, and the words that run a program on it."""
        holder = subprocess.Popen(["unshare", "--net", "sh", "-c", "echo; exec cat"],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(holder.communicate)
        holder.stdout.readline()
        address, there = f"10.0.0.{10 + i}", ["nsenter", "--net", "--target", str(holder.pid)]
        ip("link", "add", f"port{i}", "type", "veth", "peer", "eth0", "netns", str(holder.pid))
        ip("link", "set", f"port{i}", "master", "hub", "up")
        ip("address", "add", f"{address}/24", "dev", "eth0", before=there)
        ip("link", "set", "eth0", "up", before=there)
        return address, there

    def start_machine(self, i, database):
        address, there = self.add_machine(i)
        camera = cameras.Camera(8000 + i, cameras.clip(), host=HUB)
        self.addCleanup(camera.kill)
        (self.scratch / str(i)).mkdir()
        machine = service.Service(self.scratch / str(i), f"[camera {i}]\nuri={camera.uri}",
                                  f"gallery={database}\nhistory={database}", address, there)
        self.addCleanup(machine.stop)
        machine.name, machine.show = str(i), camera.show
        machine.wait_for_camera(machine.name, "online")
        return machine

    def setUp(self):
        super().setUp()
        ip("link", "set", "lo", "up")
        ip("link", "add", "hub", "type", "bridge")
        ip("address", "add", f"{HUB}/24", "dev", "hub")
        ip("link", "set", "hub", "up")
        self.server = self.enterContext(postgres.Server(durable=True, host=HUB))
        database = self.server.new_database()
        self.machines = [self.start_machine(i, database) for i in range(N_MACHINES)]

    def wait_for_name(self, name):
        """Returns the seconds until the frames of every machine's camera have it."""
        start = time.monotonic()
        for machine in self.machines:
            wait_for(lambda: [face["name"] for face in machine.call(
                "GET", f"cameras/{machine.name}/frame")["faces"]] == [name], f"the name {name}")
        return time.monotonic() - start

    def visit(self, machines, who):
        """Returns the ids of the visits."""
        for machine in machines:
            machine.show(who)
        for machine in machines:
            wait_for(lambda: machine.names_in_view(machine.name), f"{who} to come")
        visits = [machine.camera(machine.name)["in_view"][0]["visit"] for machine in machines]
        self.leave()
        return visits

    def leave(self):
        for machine in self.machines:
            machine.show()
        for machine in self.machines:
            wait_for(lambda: not machine.camera(machine.name)["in_view"], "everyone to leave")

    def wait_for_visits(self, machine, ids):
        def stored():
            reply = machine.request("GET", "/api/visits?limit=1000")
            return reply.status == 200 and [one for one in reply.json()["visits"]
                                            if one["visit"] in ids]
        wait_for(lambda: len(stored() or []) >= len(ids), "the visits to be stored")
        self.assertCountEqual([one["visit"] for one in stored()], ids)
        return stored()

    def test_four_machines_are_one_site(self):
        first, second, third, fourth = self.machines
        for machine in self.machines:
            machine.show("Curie")
        self.wait_for_name(None)
        person = first.enrol("Marie", "Curie")["id"]
        naming_s = self.wait_for_name("Marie")
        second.call("DELETE", f"people/{person}")
        erasing_s = self.wait_for_name(None)
        print(f"named on all in {naming_s:.2f} s, and erased on all in {erasing_s:.2f} s")
        self.assertLess(max(naming_s, erasing_s), MAX_SPREAD_S)
        self.leave()

        seen = self.visit([third], "Planck") + self.visit([fourth], "Planck")
        group, = {one["group"] for one in self.wait_for_visits(first, seen)}
        self.assertEqual(second.call("GET", f"groups/{group}")["sources"], 2)

        third.enrol("Albert", "Einstein")
        for machine in self.machines:
            wait_for(lambda: machine.call("GET", "status")["people"] == 1, "the gallery")
        self.server.stop()
        back, waiting = time.monotonic() + OUTAGE_S, []
        while time.monotonic() < back:
            waiting += self.visit(self.machines, "Einstein")
        self.server.start()
        for machine in self.machines:
            stored = self.wait_for_visits(machine, waiting)
            self.assertEqual({one["name"] for one in stored}, {"Albert"})
        print(f"all {len(waiting)} visits of {OUTAGE_S} s without the server were stored once")


if __name__ == "__main__":
    if os.geteuid() != 0:
        print("SKIP serve-site: network namespaces need root")
        sys.exit(support.SKIPPED_STATUS)
    if not os.environ.get("FACEIDENT_IN_HUB"):
        os.execvpe("unshare", ["unshare", "--net", sys.executable, "-B", *sys.argv],
                   os.environ | {"FACEIDENT_IN_HUB": "1"})
    support.main()
