"""Prints the CPU microseconds that OpenCV's filter2D takes for the Gabor bank on one face."""

import math
import time

# The system's OpenCV filters several times faster than PyPI's.
import cv2
import numpy


def kernels():
    for scale in range(5):
        wavelength = 4 * math.sqrt(2) ** scale
        side = 2 * math.ceil(3 * wavelength / 2) + 1
        for turn in range(4):
            for phase in 0, math.pi / 2:
                yield cv2.getGaborKernel((side, side), wavelength / 2, turn * math.pi / 4,
                                         wavelength, 1, phase, cv2.CV_32F)


def time_once(face, bank):
    start = time.process_time()
    for kernel in bank:
        cv2.filter2D(face, -1, kernel)
    return 1e6 * (time.process_time() - start)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    noise, all_kernels = numpy.random.rand(96, 96).astype(numpy.float32), list(kernels())
    print(numpy.median([time_once(noise, all_kernels) for _ in range(100)]))
