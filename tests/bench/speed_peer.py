"""Prints the CPU milliseconds that YuNet and SFace take for a picture, each on whichever of OpenCV
and ONNX Runtime is faster.

Usage: speed_peer.py FILE WIDTH HEIGHT, where the file has raw BGR frames. The search is of a copy
in which a face of the default least size has 12 pixels. Every face that it finds is recognised.
"""

import sys
import time

from peers import SFACE, YUNET, cv2, numpy, open_session

SCALE = 12 / 48
LEAST_CONFIDENCE = 0.6


def timed(work, inputs):
    """Returns the results, and the least of a few rounds' seconds."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        results = [work(one) for one in inputs]
        seconds.append(time.process_time() - start)
    return results, min(seconds)


def shrink(picture):
    small = cv2.resize(picture, None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_AREA)
    below, beside = (-side % 32 for side in small.shape[:2])
    return cv2.copyMakeBorder(small, 0, below, 0, beside, cv2.BORDER_CONSTANT)


def measure(pictures):
    smalls, shrinking = timed(shrink, pictures)
    detector = cv2.FaceDetectorYN.create(str(YUNET), "", smalls[0].shape[1::-1], LEAST_CONFIDENCE)
    recogniser = cv2.FaceRecognizerSF.create(str(SFACE), "")

    found, detecting = timed(lambda small: detector.detect(small)[1], smalls)
    faces = [(picture, face / SCALE) for picture, faces in zip(pictures, found)
             if faces is not None for face in faces]
    chips, aligning = timed(lambda face: recogniser.alignCrop(*face), faces)
    # ONNX Runtime is not charged for turning its outputs into boxes.
    detecting = min(detecting, timed(open_session(YUNET), smalls)[1])
    recognising = min(timed(run, chips)[1] for run in (recogniser.feature, open_session(SFACE)))
    return 1000 * (shrinking + detecting + aligning + recognising) / len(pictures)


if __name__ == "__main__":
    path, width, height = sys.argv[1:]
    print(measure(numpy.fromfile(path, numpy.uint8).reshape(-1, int(height), int(width), 3)))
