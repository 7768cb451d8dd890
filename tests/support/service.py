"""`faceident serve` as the tests run it, with a client that holds each reply to openapi.yaml."""

import dataclasses
import fnmatch
import functools
import http.client
import json
import os
import queue
import re
import shutil
import signal
import subprocess
import threading
import time
import urllib.parse
from pathlib import Path

import jsonschema
import yaml

import cameras
import support

PATIENCE_S = 90
SPEC = yaml.load((support.SOURCES / "gst/tool/serve/openapi.yaml").read_text(encoding="utf-8"),
                 yaml.CSafeLoader)
METHODS = ["get", "put", "post", "patch", "delete"]
OPERATIONS = {(method.upper(), path) for path, item in SPEC["paths"].items()
              for method in METHODS if method in item}
# Those that have succeeded in this process.
exercised = set()

# Markup, quotes, a topic's wildcards, a template, and the path's and the query's separators.
AWKWARD_NAME = "Zoë <img src=x onerror=alert(1)> \"/+#?&{{ 1 }}%2F"


def wait_for(condition, what="a condition"):
    """Returns the first true value that it gives."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return value


def resolve(node):
    if "$ref" not in node:
        return node
    return functools.reduce(lambda parent, key: parent[key], node["$ref"].split("/")[1:], SPEC)


def closed(node):
    """The file lets replies grow, but the tests allow nothing that it does not describe."""
    if isinstance(node, list):
        return [closed(each) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return closed(resolve(node))
    return ({key: closed(value) for key, value in node.items()}
            | ({"additionalProperties": False} if "properties" in node else {}))


def validate(value, schema):
    jsonschema.Draft202012Validator(closed(schema)).validate(value)


def parameters(method, template):
    item = SPEC["paths"][template]
    return [resolve(one) for one in item.get("parameters", [])
            + item[method.lower()].get("parameters", [])]


@dataclasses.dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    def check(self, method, target):
        path = urllib.parse.urlsplit(target).path
        template = next((template for known, template in OPERATIONS if known == method
                         and re.fullmatch(re.sub(r"\{\w+\}", "[^/]*", template), path)), None)
        if not template:
            return
        responses = SPEC["paths"][template][method.lower()]["responses"]
        assert str(self.status) in responses or self.status >= 400, (target, self.status)
        content = resolve(responses.get(str(self.status), responses["default"])).get("content")
        if not content:
            assert not self.body, target
        else:
            kind = self.headers.get_content_type()
            media, = (media for pattern, media in content.items() if fnmatch.fnmatch(kind, pattern))
            if "schema" in media:
                validate(self.json(), media["schema"])
        if self.status < 300:
            exercised.add((method, template))


class Service:
    """Runs on folder/serve.conf, from another folder, and writes its messages to folder/log."""

    def __init__(self, folder, text="", keys="history=history.db", listen="127.0.0.1:0", before=(),
                 tls=None):
        self.folder, self.tls = Path(folder), tls
        self.head = f"[faceident]\nlisten={listen}\n{keys}\n"
        self.configure(text)
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(
                [*before, "faceident", "serve", self.folder / "serve.conf"], cwd="/",
                env=os.environ | {"G_DEBUG": "fatal-criticals"}, stdout=subprocess.PIPE, stderr=log,
                text=True)
        self.greeting = self.process.stdout.readline()
        assert self.greeting, self.log()
        self.url = re.search(r"https?://[^/]+/", self.greeting)[0]
        self.token = (self.folder / "token").read_text(encoding="utf-8-sig").split("\n")[0].strip()
        self.link = f"{self.url}?token={self.token}"

    def configure(self, text):
        (self.folder / "serve.conf").write_text(self.head + text, encoding="utf-8")

    def log(self):
        return (self.folder / "log").read_text(encoding="utf-8")

    def reload(self):
        """Returns what it says of the configuration."""
        seen = len(self.log())
        self.process.send_signal(signal.SIGHUP)
        return wait_for(lambda: re.search(r".*configuration (was read|stays).*\n",
                                          self.log()[seen:]), "a reload")[0]

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            try:
                self.process.communicate(timeout=PATIENCE_S)
            finally:
                self.process.kill()
            assert self.process.returncode == 0, (self.process.returncode, self.log())

    def count_handles(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def connect(self):
        place = urllib.parse.urlsplit(self.url).netloc
        if self.tls:
            return http.client.HTTPSConnection(place, timeout=PATIENCE_S, context=self.tls)
        return http.client.HTTPConnection(place, timeout=PATIENCE_S)

    def authorization(self):
        return {"Authorization": f"Bearer {self.token}"}

    def request(self, method, target, body=None, headers=None):
        """With headers, the token is not sent unless it is among them."""
        connection = self.connect()
        try:
            connection.request(method, target, body,
                               self.authorization() if headers is None else headers)
            response = connection.getresponse()
            reply = Reply(response.status, response.headers, response.read())
        finally:
            connection.close()
        reply.check(method, target)
        return reply

    def call(self, method, path, body=None, status=None, **params):
        """Returns the reply's JSON, or its bytes. It must succeed, unless a status is given."""
        query = urllib.parse.urlencode(params)
        reply = self.request(method, f"/api/{path}" + (query and f"?{query}"),
                             json.dumps(body) if isinstance(body, dict) else body)
        assert reply.status == status if status else reply.status < 300, (reply.status, reply.body)
        is_json = reply.headers.get_content_type() == "application/json"
        return reply.json() if is_json else reply.body

    def list(self, kind, **params):
        page = self.call("GET", kind, **params)
        rest = self.list(kind, **params | {"cursor": page["next"]}) if page["next"] else []
        return page[kind] + rest

    def enrol(self, name, who):
        return self.call("POST", "people", cameras.photo(who).read_bytes(), name=name)

    def camera(self, name):
        return next(camera for camera in self.list("cameras") if camera["name"] == name)

    def wait_for_camera(self, name, state):
        return wait_for(lambda: (camera := self.camera(name))["state"] == state and camera,
                        f"{name} to be {state}")

    def names_in_view(self, name):
        return [event["face"]["name"] for event in self.camera(name)["in_view"]
                if event["event"] != "appeared"]


class Events:
    """The service's live events, from now on."""

    def __init__(self, service):
        self.connection = service.connect()
        self.connection.request("GET", "/api/events", headers=service.authorization())
        self.stream = self.connection.getresponse()
        Reply(self.stream.status, self.stream.headers, b"").check("GET", "/api/events")

    def next(self, kind, **members):
        """Reads up to an event of this kind that has these members. Returns None at the end."""
        deadline = time.monotonic() + PATIENCE_S
        while line := self.stream.readline().decode():
            assert time.monotonic() < deadline, f"waited in vain for {kind} {members}"
            if line == f"event: {kind}\n":
                data = json.loads(self.stream.readline().decode().removeprefix("data: "))
                if schema := {"face": "FaceEvent", "visit": "Visit"}.get(kind):
                    validate(data, SPEC["components"]["schemas"][schema])
                if members.items() <= data.items():
                    return data
        return None

    def close(self):
        self.connection.close()


class Broker:
    """A mosquitto on the loopback interface, which forgets all when it is killed."""

    def __init__(self, folder, port):
        self.port, self.configuration = port, Path(folder, "broker.conf")
        self.configuration.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
        self.address = ["-h", "127.0.0.1", "-p", str(port)]
        self.section = f"[mqtt]\nuri=mqtt://127.0.0.1:{port}\nhome-assistant=true\n"
        self.start()

    def start(self):
        program = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
        self.process = subprocess.Popen([program, "-c", self.configuration],
                                        stderr=subprocess.DEVNULL)
        wait_for(lambda: self.publish("ready", "") == 0, "the broker")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def publish(self, topic, payload, *options):
        return subprocess.run(["mosquitto_pub", *self.address, "-t", topic, "-m", payload,
                               *options], stderr=subprocess.DEVNULL).returncode

    def retained(self):
        """{topic: payload}, as a newcomer hears it."""
        subscriber = Subscriber(self)
        self.publish("end", "end")
        heard = subscriber.until("end")
        subscriber.close()
        return {topic: payload.decode() for topic, retained, payload in heard if retained}


class Subscriber:
    def __init__(self, broker):
        self.process = subprocess.Popen(
            ["stdbuf", "-oL", "mosquitto_sub", *broker.address, "-t", "#", "-d", "-F",
             "@@%r %x %t"], stdout=subprocess.PIPE, encoding="utf-8")
        self.lines = queue.Queue()
        self.reader = threading.Thread(
            target=lambda: list(map(self.lines.put, self.process.stdout)), daemon=True)
        self.reader.start()
        while not self.lines.get(timeout=PATIENCE_S).startswith("Subscribed"):
            pass

    def until(self, wanted_topic, part=b""):
        """Returns each (topic, retained, payload) up to one on that topic with that in it."""
        heard, deadline = [], time.monotonic() + PATIENCE_S
        while not (heard and heard[-1][0] == wanted_topic and part in heard[-1][2]):
            line = self.lines.get(timeout=max(deadline - time.monotonic(), 0))
            if line.startswith("@"):
                retained, payload, topic = line[1:].rstrip("\n").split(" ", 2)
                heard.append((topic, retained == "1", bytes.fromhex(payload)))
        return heard

    def close(self):
        self.process.kill()
        self.reader.join()
        self.process.communicate()


def index(history, video):
    subprocess.run(["faceident", "index", history, video], check=True, capture_output=True)


@functools.cache
def archive():
    """A history of one video, in which Curie comes three times, Einstein twice and Planck once."""
    video, history = (Path(cameras.FOLDER.name, name) for name in ["party <1>.mp4", "archive.db"])
    scenes = [["Curie"], ["Einstein"], ["Curie", "Planck"], ["Einstein"], ["Curie"]]
    cameras.encode([picture for people in scenes for picture in
                    [cameras.scene(*people), *[cameras.scene()] * 3]], video)
    index(history, video)
    return video, history


class TestCase(support.TestCase):
    def serve(self, *words, **options):
        service = Service(self.scratch, *words, **options)
        self.addCleanup(service.stop)
        return service

    def serve_archive(self, *words, **options):
        self.video, history = archive()
        shutil.copy(history, self.scratch / "history.db")
        return self.serve(*words, **options)

    def listen(self, service):
        events = Events(service)
        self.addCleanup(events.close)
        return events

    def start_broker(self):
        broker = Broker(self.scratch, self.reserve_port())
        self.addCleanup(broker.kill)
        return broker
