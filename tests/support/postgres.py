"""A PostgreSQL server of the tests' own, from Debian's package, on a loopback port.

As a program, it runs its arguments with such a server's URI in $FACEIDENT_TEST_SERVER.
"""

import itertools
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROLE = "faces"


def find_programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        sys.exit("These tests need PostgreSQL's server, which `./run test` installs.")
    return Path(found[-1]).parent


class Server:
    """Within a `with`, it runs, and libpq's variables hold its password and nothing else."""

    def __init__(self, durable=False, host="127.0.0.1"):
        self.host = host
        self.programs = find_programs()
        self.password = secrets.token_hex(8)
        self.durable = durable
        self.numbers = itertools.count()
        self.process = None
        # The server refuses to run as root.
        nobody = pwd.getpwnam("nobody")
        self.owner = ({"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
                      if os.geteuid() == 0 else {})

    def __enter__(self):
        self.folder = tempfile.TemporaryDirectory(prefix="faceident-postgres-")
        self.home = Path(self.folder.name)
        for name in [name for name in os.environ if name.startswith("PG")]:
            del os.environ[name]
        os.environ.update(PGPASSWORD=self.password, PGPASSFILE=str(self.home / "none"))
        # Held, so that the port is nobody else's while the server is down.
        self.holder = socket.socket()
        self.holder.bind((self.host, 0))
        self.holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.port = self.holder.getsockname()[1]

        (self.home / "password").write_text(self.password)
        if self.owner:
            for path in self.home, self.home / "password":
                os.chown(path, self.owner["user"], self.owner["group"])
        # As on most servers, text is not sorted as bytes.
        subprocess.run([self.programs / "initdb", "--no-sync", "-D", "data", "-U", ROLE,
                        "--auth=scram-sha-256", "--pwfile=password", "--locale=C.UTF-8",
                        "--locale-provider=icu", "--icu-locale=en"],
                       cwd=self.home, stdout=subprocess.DEVNULL, check=True, **self.owner)
        with open(self.home / "data/pg_hba.conf", "a") as rules:
            print("host all all samenet scram-sha-256", file=rules)
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop(signal.SIGQUIT)
        self.holder.close()
        self.folder.cleanup()

    def start(self):
        """After a kill, the server does not start until the last of its processes has gone."""
        deadline = time.monotonic() + 120
        while subprocess.run([self.programs / "pg_isready", "-q", "-d", self.uri()]).returncode:
            if time.monotonic() > deadline:
                raise TimeoutError((self.home / "log").read_text())
            if not self.process or self.process.poll() is not None:
                with open(self.home / "log", "a") as log:
                    self.process = subprocess.Popen(
                        [self.programs / "postgres", "-D", "data", "-h", self.host, "-k", "",
                         "-p", str(self.port), "-c", f"fsync={self.durable}"],
                        cwd=self.home, stdout=log, stderr=log, **self.owner)
            time.sleep(0.05)

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.wait()

    def uri(self, database="postgres", role=ROLE):
        return f"postgresql://{role}@{self.host}:{self.port}/{database}"

    def sql(self, uri, statement):
        """Returns the lines that psql prints."""
        return subprocess.run([self.programs / "psql", "-XAtq", "-d", uri, "-c", statement],
                              stdout=subprocess.PIPE, check=True, text=True).stdout.splitlines()

    def new_database(self):
        name = f"test{next(self.numbers)}"
        self.sql(self.uri(), f"CREATE DATABASE {name}")
        return self.uri(name)


if __name__ == "__main__":
    with Server(durable="--durable" in sys.argv[1:2]) as server:
        os.environ["FACEIDENT_TEST_SERVER"] = server.uri("")
        os.environ["PATH"] += f":{server.programs}"
        sys.exit(subprocess.run(sys.argv[1 + server.durable:]).returncode)
