/* Written by `fit-union knots london lfw/fit`. docs/papers.md credits the photos. */
#pragma once

#include "match/union.h"

static const FiCalibration union_calibration = { { 0.461f, 1.558f, 1.800f, 1.975f, 2.100f, 2.195f,
    2.281f, 2.382f, 2.483f, 2.585f, 2.697f, 2.823f, 2.950f, 3.077f, 3.203f, 3.330f, 3.456f, 3.583f,
    3.710f, 3.836f, 3.963f, 4.090f, 4.216f, 4.343f, 4.469f, 4.596f, 4.723f, 4.849f, 4.976f, 5.103f,
    5.229f, 5.356f } };
