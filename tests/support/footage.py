"""The visits that faceident finds in the real video of the face data, and in altered copies."""

import dataclasses
import subprocess

import support
from videos import ffmpeg

SIGNERS = support.DATA / "video/signers"
SCENES = support.DATA / "video/scenes"

INTERLACED = "crop=500:480:70+60*sin(n/3):0,tinterlace=interleave_top,setfield=tff"
NIGHT = "format=gray,eq=brightness=-0.3,noise=alls=25:allf=t"


@dataclasses.dataclass
class Visit:
    times: dict  # Of its events, by their names.
    first: dict  # The face, as it appeared
    last: dict  # and as it left.

    @property
    def name(self):
        return self.last["name"]


def first_clips():
    """{signer: their first clip}"""
    return {folder.name: min(folder.glob("*.mkv")) for folder in sorted(SIGNERS.iterdir())}


def enrol_frame(gallery, name, clip, frame=0, crop="null"):
    gallery.mkdir(exist_ok=True)
    ffmpeg(gallery, "-i", clip, "-vf", f"select=eq(n\\,{frame}),{crop}", "-frames:v", 1,
           f"{name}.png")


def enrol_signers(gallery, left_out=None):
    """From the first frame of each, whatever it shows."""
    for name, clip in first_clips().items():
        if name != left_out:
            enrol_frame(gallery, name, clip)
    return gallery


def alter(clip, copy, filters, *options):
    """The copy is lossless unless the options say otherwise."""
    ffmpeg(copy.parent, "-i", clip, "-an", "-vf", f"{filters},format=yuv420p", "-c:v", "libx264",
           "-preset", "ultrafast", *(options or ["-qp", 0]), copy)
    return copy


def visits_in(events):
    visits = {}
    for event in events:
        visit = visits.setdefault(event["visit"], Visit({}, event["face"], {}))
        visit.times[event["event"]], visit.last = event["pts"], event["face"]
    return list(visits.values())


def scan(gallery, video, *options):
    done = subprocess.run(["faceident", "scan", "--json", gallery, video, *map(str, options)],
                          check=True, stdout=subprocess.PIPE, text=True, timeout=600)
    return visits_in(support.json_lines(done.stdout))
