"""Galleries of different people for the command's tests, cut from the Solvay photo."""

import functools
import os
import shutil
import subprocess
import tempfile

from PIL import Image, ImageFilter

import support


@functools.cache
def solvay_boxes():
    with tempfile.TemporaryDirectory() as nobody:
        done = subprocess.run(["faceident", "identify", "--json", nobody, support.SOLVAY],
                              capture_output=True, check=True)
    boxes = [face["box"] for face in support.json_lines(done.stdout.decode())[0]["faces"]]
    return sorted(boxes, key=lambda box: -box[2])


@functools.cache
def solvay():
    return Image.open(support.SOLVAY).convert("RGB")


def face(person, take=0):
    """A photo of one person. Each take is framed a little differently."""
    x, y, w, h = solvay_boxes()[person]
    reach = 0.85 * w + take
    x, y = x + w / 2, y + h / 2
    return solvay().resize((200, 200), Image.BICUBIC, (x - reach, y - reach, x + reach, y + reach))


def soft(picture):
    """One of face()'s, blurred enough to be a poor photo but not to be refused."""
    return picture.filter(ImageFilter.GaussianBlur(4.5))


def row(*pictures):
    """The pictures side by side."""
    joined = Image.new("RGB", (sum(p.width for p in pictures), max(p.height for p in pictures)))
    x = 0
    for picture in pictures:
        joined.paste(picture, (x, (joined.height - picture.height) // 2))
        x += picture.width
    return joined


class TestCase(support.TestCase):
    def save(self, relative, picture, kind="JPEG", **options):
        path = self.scratch / os.fsdecode(relative)
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path, kind, **{"quality": 92, **options})
        return path

    def make_people(self, *names, takes=1, folder="people"):
        for person, name in enumerate(names):
            for take in range(takes):
                self.save(f"{folder}/{name}/{take}.jpg", face(person, take))

    def film(self, *frames):
        for i, frame in enumerate(frames):
            self.save(f"frames/{i}.jpg", frame)
        self.run_program("gst-launch-1.0", "multifilesrc", "location=frames/%d.jpg",
                         "caps=image/jpeg,framerate=1/1", "!", "jpegdec", "!", "jpegenc", "!",
                         "matroskamux", "!", "filesink", "location=film.mkv")
        shutil.rmtree(self.scratch / "frames")
        return "film.mkv"

    def link(self, folder, paths):
        (self.scratch / folder).mkdir()
        for path in paths:
            (self.scratch / folder / path.name).symlink_to(path)

    def lines(self, command, *words, **options):
        return support.json_lines(self.faceident(command, "--json", *words, **options).stdout)

    def photos_by_name(self, gallery="g.db"):
        return {person["name"]: [photo["id"] for photo in person["photos"]]
                for person in self.lines("list", gallery)}

    def names_in(self, gallery, *paths, **options):
        return [face["name"] for photo in self.lines("identify", gallery, *paths, **options)
                for face in photo["faces"]]
