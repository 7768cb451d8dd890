"""Runs OpenCV's YuNet and SFace on the trials that `faceident evaluate --save` wrote."""

import functools
import hashlib
import json
import multiprocessing
from pathlib import Path

from peers import SFACE, YUNET, cv2, numpy

LEAST_CONFIDENCE = 0.5
MISSED = numpy.full(128, numpy.nan)
embeddings = {}


@functools.cache
def networks():
    return (cv2.FaceDetectorYN.create(str(YUNET), "", (320, 320), LEAST_CONFIDENCE),
            cv2.FaceRecognizerSF.create(str(SFACE), ""))


def describe(path):
    """The embedding of the face nearest to the middle. A tight crop gets a border if it needs one,
    and a large photo is shrunk to where the detector is at its best."""
    detector, recogniser = networks()
    photo = cv2.imread(str(path))
    scale = min(400 / max(photo.shape), 1)

    for border in 0, photo.shape[0] // 4:
        picture = cv2.copyMakeBorder(photo, *[border] * 4, cv2.BORDER_CONSTANT)
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        detector.setInputSize(small.shape[1::-1])
        faces = detector.detect(small)[1]
        if faces is not None:
            middle = numpy.array(small.shape[1::-1]) / 2
            face = min(faces, key=lambda box: numpy.hypot(*box[:2] + box[2:4] / 2 - middle))
            embedding = recogniser.feature(recogniser.alignCrop(picture, face / scale))[0]
            return embedding / numpy.linalg.norm(embedding)
    return MISSED


def describe_all(paths):
    keys = [hashlib.sha256(Path(path).read_bytes()).digest() for path in paths]
    new = {key: path for key, path in zip(keys, paths) if key not in embeddings}
    with multiprocessing.Pool() as pool:
        embeddings.update(zip(new, pool.map(describe, new.values())))
    return numpy.array([embeddings[key] for key in keys])


def measure(folder, condition, rates):
    """For each rate, the share named rightly at the distance that as many of the strangers pass."""
    trials = json.loads((folder / "trials.json").read_text())
    photos = trials["photos"]
    names = numpy.array([photo["name"] or "" for photo in photos])
    always_enrolled = set.intersection(*map(set, trials["draws"]))
    tried = numpy.array([i for i, photo in enumerate(photos)
                         if ("probe" in photo or "stranger" in photo) and i not in always_enrolled])
    probes = describe_all([folder / condition / photos[i].get("probe", photos[i].get("stranger"))
                           for i in tried])
    drawn = sorted({i for draw in trials["draws"] for i in draw})
    templates = dict(zip(drawn, describe_all([photos[i]["file"] for i in drawn])))

    rights, strangers = [], []
    for draw in trials["draws"]:
        gallery = numpy.array([templates[i] for i in draw])
        squares = (probes ** 2).sum(1)[:, None] + (gallery ** 2).sum(1) - 2 * probes @ gallery.T
        squares = numpy.nan_to_num(squares, nan=numpy.inf)
        nearest, right = squares.min(1), names[draw][squares.argmin(1)] == names[tried]
        enrolled = numpy.isin(names[tried], names[draw])
        rights += list(numpy.where(right, nearest, numpy.inf)[enrolled & ~numpy.isin(tried, draw)])
        strangers += list(nearest[~enrolled])

    strangers.sort()
    return [numpy.mean(numpy.array(rights) < strangers[int(rate * len(strangers))])
            for rate in rates]
