"""Runs dlib on the trials that `faceident evaluate --save` wrote, as face_recognition runs it.

Usage: dlib_trials.py FOLDER RATE CACHE. For each condition it prints a JSON line with the share of
enrolled people named rightly at the distance that RATE of the strangers pass. CACHE is a file that
keeps descriptors between runs, by the content of the photo.
"""

import hashlib
import json
import multiprocessing
import os
import pickle
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import dlib  # noqa: E402
import face_recognition_models as models  # noqa: E402
import numpy  # noqa: E402
from PIL import Image  # noqa: E402

detect = dlib.get_frontal_face_detector()
find_landmarks = dlib.shape_predictor(models.pose_predictor_five_point_model_location())
network = dlib.face_recognition_model_v1(models.face_recognition_model_location())
MISSED = numpy.full(128, numpy.nan)


def describe(path):
    """The descriptor of the face nearest to the middle. Small photos are enlarged once."""
    picture = numpy.array(Image.open(path).convert("RGB"))
    middle = dlib.point(picture.shape[1] // 2, picture.shape[0] // 2)
    boxes = detect(picture, 1 if picture.shape[1] < 400 else 0)
    if not boxes:
        return MISSED
    box = min(boxes, key=lambda box: dlib.length(box.center() - middle))
    return numpy.array(network.compute_face_descriptor(picture, find_landmarks(picture, box), 1))


def describe_all(paths, cache):
    keys = [hashlib.sha256(Path(path).read_bytes()).digest() for path in paths]
    new = {key: path for key, path in zip(keys, paths) if key not in cache}
    with multiprocessing.Pool() as pool:
        cache.update(zip(new, pool.map(describe, new.values())))
    return numpy.array([cache[key] for key in keys])


def measure(folder, trials, condition, rate, cache):
    photos = trials["photos"]
    names = numpy.array([photo["name"] or "" for photo in photos])
    always_enrolled = set.intersection(*map(set, trials["draws"]))
    tried = numpy.array([i for i, photo in enumerate(photos)
                         if ("probe" in photo or "stranger" in photo) and i not in always_enrolled])
    probes = describe_all([folder / condition / photos[i].get("probe", photos[i].get("stranger"))
                           for i in tried], cache)
    drawn = sorted({i for draw in trials["draws"] for i in draw})
    templates = dict(zip(drawn, describe_all([photos[i]["file"] for i in drawn], cache)))

    rights, strangers = [], []
    for draw in trials["draws"]:
        gallery = numpy.array([templates[i] for i in draw])
        squares = (probes ** 2).sum(1)[:, None] + (gallery ** 2).sum(1) - 2 * probes @ gallery.T
        squares = numpy.nan_to_num(squares, nan=numpy.inf)
        nearest, right = squares.min(1), names[draw][squares.argmin(1)] == names[tried]
        enrolled = numpy.isin(names[tried], names[draw])
        rights += list(numpy.where(right, nearest, numpy.inf)[enrolled & ~numpy.isin(tried, draw)])
        strangers += list(nearest[~enrolled])

    threshold = sorted(strangers)[int(rate * len(strangers))]
    return {"condition": condition, "named": numpy.mean(numpy.array(rights) < threshold)}


def main(folder, rate, cache_file):
    cache_file = Path(cache_file)
    cache = pickle.loads(cache_file.read_bytes()) if cache_file.exists() else {}
    trials = json.loads((Path(folder) / "trials.json").read_text())
    for condition in trials["conditions"]:
        print(json.dumps(measure(Path(folder), trials, condition, float(rate), cache)))
    cache_file.write_bytes(pickle.dumps(cache))


if __name__ == "__main__":
    main(*sys.argv[1:])
