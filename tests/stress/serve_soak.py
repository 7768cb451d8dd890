"""Sixteen 720p cameras, four with a face, for $FACEIDENT_SERVE_SECONDS, while cameras and the
broker die at random. The service has two cores; the cameras replay H.264 that was encoded before.
"""

import os
import random
import re
import signal
import statistics
import subprocess
import time
from pathlib import Path

import cameras
import service
import support

N_CAMERAS = 16
FACES = ["Curie", "Einstein", "Planck", "Lorentz"]
MAX_MEMORY_MB = 500
MAX_DRIFT_S = 0.1
MAX_DELAY_S = 4
MEAN_S_BETWEEN_FAULTS = 8


def film(folder, who):
    """A wall under a sensor's noise, at 2 Mbit/s. Someone crosses it for 7 s in every 10."""
    cameras.solvay().crop((500, 0, 1300, 450)).resize((1280, 720)).save(folder / "wall.png")
    cameras.face(who or "Curie").save(folder / "face.png")
    top = "if(lt(t,7),250+20*sin(3*t),-999)" if who else "-999"
    subprocess.run(["ffmpeg", "-v", "error", "-i", "wall.png", "-i", "face.png", "-filter_complex",
                    f"format=yuv420p,loop=-1:1,setpts=N/{cameras.FPS}/TB,fps={cameras.FPS}[wall];"
                    f"[wall][1]overlay=x=100+100*t:y='{top}',noise=alls=4:allf=t", "-t", "10",
                    "-c:v", "libx264", "-preset", "superfast", "-tune", "zerolatency",
                    "-threads", "1", "-b:v", "2M", "-x264-params", "aud=1:keyint=20",
                    f"{who}.h264"], cwd=folder, check=True)
    return folder / f"{who}.h264"


class Soak(service.TestCase):
    def start_camera(self, i):
        self.cameras[i] = cameras.Camera(self.ports[i], self.clips[i])

    def break_something(self, chance):
        """Returns what it was, and how to mend it."""
        if chance.random() < 0.2:
            self.broker.kill()
            return "broker", self.broker.start
        i = chance.randrange(N_CAMERAS)
        if chance.random() < 0.3:
            self.cameras[i].process.send_signal(signal.SIGSTOP)
            return i, lambda: self.cameras[i].process.send_signal(signal.SIGCONT)
        self.cameras[i].kill()
        return i, lambda: self.start_camera(i)

    def watch(self, running, duration_s):
        """Returns a sample of the cameras that are online, for each second or so."""
        chance, samples, n_faults = random.Random(os.environ["FACEIDENT_SEED"]), [], 0
        end = time.monotonic() + duration_s
        while time.monotonic() < end:
            until = time.monotonic() + chance.uniform(1, 2 * MEAN_S_BETWEEN_FAULTS - 1)
            broken, mend = self.break_something(chance)
            n_faults += 1
            while time.monotonic() < until:
                time.sleep(1)
                samples.append([one for one in running.list("cameras")
                                if one["fps"] and one["name"] != str(broken)])
            mend()
        return samples, n_faults

    def wait_for_all(self, running):
        service.wait_for(lambda: all(one["fps"] for one in running.list("cameras")), "every camera")

    def test_sixteen_cameras(self):
        self.clips = [film(self.scratch, who) for who in FACES]
        self.clips += [film(self.scratch, None)] * (N_CAMERAS - len(FACES))
        self.ports, self.cameras = [self.reserve_port() for _ in self.clips], {}
        self.addCleanup(lambda: [camera.kill() for camera in self.cameras.values()])
        for i in range(N_CAMERAS):
            self.start_camera(i)
        self.broker = self.start_broker()
        two_cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        running = self.serve(self.broker.section + "".join(
            f"[camera {i}]\nuri={camera.uri}\ntimeout=5\n" for i, camera in self.cameras.items()),
            before=["taskset", "-c", two_cores])
        for who in FACES[:2]:
            running.enrol(who, who)
        self.wait_for_all(running)

        def cpu_s():
            fields = Path(f"/proc/{running.process.pid}/stat").read_text().split()
            return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
        n_handles, start_cpu_s, start = running.count_handles(), cpu_s(), time.monotonic()
        samples, n_faults = self.watch(running, float(os.environ["FACEIDENT_SERVE_SECONDS"]))
        elapsed_s = time.monotonic() - start
        cores = (cpu_s() - start_cpu_s) / elapsed_s
        self.wait_for_all(running)

        def median(key, some):
            return statistics.median(one[key] for sample in some for one in sample)
        third = len(samples) // 3
        first_s, last_s = median("delay", samples[:third]), median("delay", samples[-third:])
        worst_s = max(one["delay"] for sample in samples for one in sample)
        status = Path(f"/proc/{running.process.pid}/status").read_text()
        peak_mb = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
        visits = running.list("visits", limit=1000)
        print(f"{elapsed_s:.0f} s, {n_faults} faults, {len(visits)} visits; {cores:.2f} cores, "
              f"{peak_mb:.0f} MB at most, {median('fps', samples):.1f} frames a second; "
              f"median delay {first_s:.3f} s in the first third and {last_s:.3f} s in the last, "
              f"{worst_s:.2f} s at worst")

        self.assertLess(peak_mb, MAX_MEMORY_MB)
        self.assertLess(worst_s, MAX_DELAY_S)
        self.assertLess(last_s, first_s + MAX_DRIFT_S)
        self.assertGreater(median("fps", samples), 0.95 * cameras.FPS)
        self.assertEqual({(one["source"], one["name"]) for one in visits if one["name"]},
                         {("0", FACES[0]), ("1", FACES[1])})
        service.wait_for(lambda: list(self.broker.retained().values()).count("online") == N_CAMERAS,
                         "the broker to have every camera")
        service.wait_for(lambda: running.count_handles() <= n_handles + 8, "handles to be closed")


if __name__ == "__main__":
    support.main()
