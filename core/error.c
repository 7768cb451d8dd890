#include "faceident/base.h"

/* clang-format off */
G_DEFINE_QUARK (faceident-error-quark, fi_error)
/* clang-format on */
