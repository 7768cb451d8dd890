"""Prints the CPU milliseconds that dlib takes for a frame, run as face_recognition runs it.

Usage: dlib_peer.py FILE WIDTH HEIGHT [UPSAMPLE], where FILE holds RGB frames back to back.
"""

import os
import sys
import time


def main(path, width, height, upsample=0):
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    import dlib
    import face_recognition_models as models
    import numpy

    detect = dlib.get_frontal_face_detector()
    find_landmarks = dlib.shape_predictor(models.pose_predictor_five_point_model_location())
    network = dlib.face_recognition_model_v1(models.face_recognition_model_location())
    frames = numpy.fromfile(path, numpy.uint8).reshape(-1, int(height), int(width), 3)

    def analyse(frame):
        for box in detect(frame, int(upsample)):
            network.compute_face_descriptor(frame, find_landmarks(frame, box), 1)

    analyse(frames[0])
    start = time.process_time()
    for frame in frames:
        analyse(frame)
    print((time.process_time() - start) * 1000 / len(frames))


if __name__ == "__main__":
    main(*sys.argv[1:])
