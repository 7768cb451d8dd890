"""Sends `faceident serve` malformed requests for $FACEIDENT_FUZZ_SECONDS.

It must answer each as openapi.yaml says and without a 500, or else close the connection; keep no
handles; and stop cleanly, which under the sanitizers means without a leak.
"""

import collections
import json
import os
import random
import re
import shutil
import socket
import struct
import sys
import tempfile
import time
import urllib.parse

import cameras
import service

WORDS = ["", " ", "0", "1", "2", "-1", "1e999", "9" * 30, str(2 ** 63 - 1), "NaN", "..", "/", "%",
         "\0", "\x1f", "\n[mqtt]", "'; DROP TABLE visits; --", "%s%n", "\ud800", "\u202e",
         "é" * 300, "2027-01-01", "0001-01-01T00:00+23:59", "9999-12-31T24:00", "0,0 1,0 1,1",
         "0,0;", "door", "strangers", "Marie", service.AWKWARD_NAME]
HEADERS = ["Range", "Cookie", "Origin", "Sec-Fetch-Site", "Content-Type", "Content-Length",
           "Transfer-Encoding", "Content-Encoding", "Expect", "Connection", "Upgrade", "Host"]
HEADER_VALUES = ["", "chunked", "100-continue", "close", "bytes=-0", "bytes=5-1",
                 "bytes=" + "0-," * 999, "-1", "3", "9" * 30, "=;=", "websocket", "gzip", "\xff"]


class Fuzzer:
    def __init__(self, running, seed):
        self.running, self.random = running, random.Random(seed)
        self.choose = self.random.choice
        self.known = {}

    def refill(self):
        """Some of the requests work, and erase what the rest are to work on."""
        if len(self.running.list("visits")) < 3:
            video = self.running.folder / f"{self.random.random()}.mp4"
            video.write_bytes(service.archive()[0].read_bytes() + struct.pack(
                ">I4s8s", 16, b"free", self.random.randbytes(8)))
            service.index(self.running.folder / "history.db", video)
        people = self.running.list("people") or [self.running.enrol("Marie", "Curie")]
        self.known = {"visit": [one["visit"] for one in self.running.list("visits")] or [1],
                      "group": [one["group"] for one in self.running.list("groups")] or [1],
                      "person": [one["id"] for one in people], "camera": ["door"],
                      "photo": [photo["id"] for one in people for photo in one.get("photos", [])]}

    def word(self, kind=None):
        right = self.known.get(kind) and self.random.random() < 0.8
        return self.choose(self.known[kind] if right else WORDS)

    def value(self):
        return self.choose([self.word(), self.word("group"), self.word("person"), None, True, 0.5,
                            2 ** 64, {}, [], [self.word("visit")], [self.word("photo"), None]])

    def damage(self, data):
        data = bytearray(data)
        for _ in range(self.random.randrange(4)):
            start = self.random.randrange(len(data) + 1)
            data[start:start + self.choose([0, 1, 1, 20, len(data)])] = self.choose(
                [b"", self.random.randbytes(1), b"\\u", b"\r\n", b"\0", data[:start]])
        return bytes(data)

    def make_request(self):
        def quote(word):
            return urllib.parse.quote(str(word), safe="", errors="surrogatepass")

        method, template = self.choose(sorted(service.OPERATIONS - {("GET", "/api/events")}))
        path = re.sub(r"\{(\w+)\}", lambda match: quote(self.word(match[1])), template)
        query = "&".join(f"{one['name']}={quote(self.word(one['name']))}"
                         for one in service.parameters(method, template)
                         if one["in"] == "query" and self.random.random() < 0.4)
        if method == "POST" and template in ("/api/people", "/api/faces"):
            body = cameras.photo(self.choose(list(cameras.PHYSICISTS))).read_bytes()
        elif "requestBody" in service.SPEC["paths"][template][method.lower()]:
            keys = ["name", "into", "visits", "zones", "correction", "photos"]
            body = json.dumps({key: self.value() for key in keys}).encode()
        else:
            body = b""
        return method, f"{path}?{query}", self.choose([body, self.damage(body)])

    def send_whole(self):
        method, target, body = self.make_request()
        reply = self.running.request(method, target, body)
        assert reply.status < 500, (method, target, body[:200], reply.body)
        return reply.status

    def send_broken(self):
        """Not HTTP, or cut short, or left before the reply."""
        method, target, body = self.make_request()
        headers = self.running.authorization() | {"Host": "h", "Content-Length": len(body)} | {
            self.choose(HEADERS): self.choose(HEADER_VALUES)
            for _ in range(self.random.randrange(3))}
        lines = [f"{method} {self.choose([target] * 9 + ['/api/events'])} HTTP/1.1",
                 *(f"{name}: {value}" for name, value in headers.items()), "", ""]
        request = "\r\n".join(lines).encode("latin-1") + body
        with socket.create_connection(("127.0.0.1", self.running.connect().port), 0.05) as peer:
            try:
                peer.sendall(self.choose([request, request * 2, self.damage(request)]))
                if self.random.random() < 0.5:
                    peer.recv(100)
            except OSError:
                pass
        return "broken"


def main(folder):
    shutil.copy(service.archive()[1], f"{folder}/history.db")
    video = cameras.encode([cameras.scene("Curie")], f"{folder}/door.mkv")
    running = service.Service(folder, f"[camera door]\nuri={video}")
    fuzzer, counts = Fuzzer(running, os.environ["FACEIDENT_SEED"]), collections.Counter()
    try:
        running.wait_for_camera("door", "ended")
        n_handles = running.count_handles()
        end = time.monotonic() + float(os.environ["FACEIDENT_FUZZ_SECONDS"])
        while time.monotonic() < end:
            fuzzer.refill()
            counts.update(fuzzer.choose([fuzzer.send_whole, fuzzer.send_broken])()
                          for _ in range(200))
        service.wait_for(lambda: running.count_handles() <= n_handles + 4, "handles to be closed")
        running.reload()
    except BaseException:
        print(running.log()[-4000:], file=sys.stderr)
        raise
    finally:
        running.stop()
    print(f"{counts.total()} requests:", dict(counts.most_common()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="faceident-requests-") as scratch:
        main(scratch)
