#pragma once
#include "match/calibration.h"
static const FiCalibration union_calibration = { { 1.900f, 2.010f, 2.120f, 2.230f, 2.340f, 2.450f,
    2.560f, 2.670f, 2.780f, 2.890f, 3.000f, 3.110f, 3.220f, 3.330f, 3.440f, 3.550f, 3.660f, 3.770f,
    3.880f, 3.990f, 4.100f, 4.210f, 4.320f, 4.430f, 4.540f, 4.650f, 4.760f, 4.870f, 4.980f, 5.090f,
    5.200f, 5.310f } };
