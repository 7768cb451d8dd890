"""The CPU time of each network, beside ONNX Runtime's and OpenCV's."""

import time

from peers import SFACE, YUNET, cv2, numpy, open_session, run_ours

ROUNDS = 60


def least_ms(work):
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def compare(title, path, width, height):
    picture = numpy.random.default_rng(1).uniform(0, 255, (height, width, 3)).astype("f")
    session, network = open_session(path), cv2.dnn.readNet(str(path))
    blob = cv2.dnn.blobFromImage(picture)

    def run_opencv():
        network.setInput(blob)
        network.forward(network.getUnconnectedOutLayersNames())

    ours = run_ours(path, picture, ROUNDS)[1]
    print(f"{title}, {width} x {height}: {ours:.2f} ms; ONNX Runtime takes "
          f"{least_ms(lambda: session(picture)) / ours:.2f} times that, and OpenCV "
          f"{least_ms(run_opencv) / ours:.2f}")


if __name__ == "__main__":
    compare("YuNet", YUNET, 320, 192)
    compare("YuNet", YUNET, 640, 384)
    compare("SFace", SFACE, 112, 112)
