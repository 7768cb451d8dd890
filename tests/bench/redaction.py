"""Checks redaction on real clips, against other people's face detectors.

For each clip it prints how many faces OpenCV's Haar cascade and dlib's HOG find in the original,
how many of those the output leaves uncovered, how many of the output's faces faceident names, and
the least share of a frame that is unchanged. With a folder as its argument, it saves a picture of
each uncovered find there. dlib is run by $FACEIDENT_PEER_PYTHON, and is skipped without it.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

COVERED_SHARE = 0.9
UNCHANGED_SHARE = 0.9
COVER = 0x40
SMALL_HEIGHT = 400  # dlib enlarges such a picture, to see its faces.
HAAR = "/usr/share/opencv4/haarcascades/haarcascade_frontalface_default.xml"


def run(*words):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE).stdout


def find_with_dlib(path):
    import dlib
    detector = dlib.get_frontal_face_detector()
    print(json.dumps([[[box.left(), box.top(), box.width(), box.height()]
                       for box in detector(frame, int(len(frame) < SMALL_HEIGHT))]
                      for frame in np.load(path)]))


def find_faces(frames, scratch):
    """Returns {detector: [[box, ...] for each frame]}."""
    import cv2
    cv2.setNumThreads(1)
    cascade = cv2.CascadeClassifier(HAAR)
    grey = np.array([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames])
    finds = {"haar": [cascade.detectMultiScale(frame, 1.1, 5) for frame in grey]}
    if "FACEIDENT_PEER_PYTHON" in os.environ:
        np.save(scratch / "grey.npy", grey)
        finds["dlib"] = json.loads(run(os.environ["FACEIDENT_PEER_PYTHON"], __file__, "--dlib",
                                       scratch / "grey.npy"))
    return finds


def decode(clip):
    import cv2
    capture = cv2.VideoCapture(str(clip))
    frames = []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame[:, :, ::-1])
    return np.array(frames), round(capture.get(cv2.CAP_PROP_FPS))


def play(frames, rate, elements, scratch):
    """Returns the frames that come out of the elements, and faceident's faces in each."""
    frames.tofile(scratch / "in.rgb")
    log = run("gst-launch-1.0", "-q", *(
        f"filesrc location={scratch}/in.rgb ! rawvideoparse format=rgb width={frames.shape[2]} "
        f"height={frames.shape[1]} framerate={rate}/1 ! {elements} ! faceidentlog mode=frames "
        f"! filesink location={scratch}/out.rgb").split())
    return (np.fromfile(scratch / "out.rgb", np.uint8).reshape(frames.shape),
            [json.loads(line)["faces"] for line in log.splitlines()])


def region(frame, box):
    x, y, w, h = box
    return frame[max(y, 0):y + h, max(x, 0):x + w]


def uncovered(output, finds):
    return [(index, box) for index, boxes in enumerate(finds) for box in boxes
            if (region(output[index], box) == COVER).all(axis=2).mean() < COVERED_SHARE]


def save_find(frame, box, path):
    import cv2
    x, y, w, h = (int(value) for value in box)
    picture = cv2.rectangle(frame[:, :, ::-1].copy(), (x, y), (x + w, y + h), (0, 0, 255))
    cv2.imwrite(str(path), picture)


def check_clip(clip, gallery, scratch, pictures):
    frames, rate = decode(clip)
    output, _ = play(frames, rate, "faceident ! faceidentredact", scratch)
    row = f"{clip.parent.name}/{clip.stem:42.42}"
    for detector, finds in find_faces(frames, scratch).items():
        missed = uncovered(output, finds)
        row += f" {detector} {len(missed):3} of {sum(map(len, finds)):3} uncovered "
        for index, box in missed if pictures else []:
            save_find(output[index], box, pictures / f"{detector}-{clip.stem}-{index}-{box[0]}.jpg")

    _, faces = play(output, rate, f"faceident gallery={gallery} every-frame=true", scratch)
    named = sum(face["status"] == "known" for frame in faces for face in frame)
    unchanged = (output == frames).all(axis=3).mean(axis=(1, 2)).min()
    print(f"{row} {named} named  {unchanged:.1%} unchanged", flush=True)
    return named == 0 and (clip.suffix == ".gif" or unchanged >= UNCHANGED_SHARE)


def check_strangers(clips, enrolled, gallery, scratch):
    """Joins half a second of each clip by hard cuts, with one signer enrolled."""
    parts = [(clip.parent.name, decode(clip)[0][10:25]) for clip in clips]
    people = [person for person, frames in parts for _ in frames]
    frames = np.concatenate([frames for _, frames in parts])
    output, faces = play(frames, 30, f"faceident gallery={gallery} ! faceidentredact who=strangers",
                         scratch)
    # The signer's is the highest of the large faces; a shirt may have another.
    boxes = [[min((face["box"] for face in frame if face["box"][2] > 50), key=lambda box: box[1])]
             for frame in faces]
    shown = [people[index] for index, _ in uncovered(output, boxes)]
    own, others = shown.count(enrolled), len(shown) - shown.count(enrolled)
    print(f"who=strangers: {enrolled} shows in {own} of {people.count(enrolled)} frames, "
          f"others in {others} of {len(people) - people.count(enrolled)}")
    return own > 0 and others == 0


def main():
    import support
    try:
        import cv2
    except ImportError:
        return print("SKIP redaction: it needs python3-opencv")
    signers = sorted(support.DATA.glob("video/signers/*/*.mkv"))
    if not signers:
        return print("SKIP redaction: the face data has no video/signers (set FACEIDENT_DATA)")

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for gallery, clips in ("all", signers), ("one", signers[:1]):
            (scratch / gallery).mkdir()
            for clip in reversed(clips):
                cv2.imwrite(str(scratch / gallery / f"{clip.parent.name}.png"),
                            decode(clip)[0][0][:, :, ::-1])
        mixed = sorted(signers[1:], key=lambda clip: clip.name)
        results = [check_strangers(mixed, signers[0].parent.name, scratch / "one", scratch)]
        pictures = Path(sys.argv[1]) if len(sys.argv) > 1 else None
        results += [check_clip(clip, scratch / "all", scratch, pictures)
                    for clip in signers + sorted(support.DATA.glob("video/scenes/*.gif"))]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(find_with_dlib(sys.argv[2]) if sys.argv[1:2] == ["--dlib"] else main())
