/* Dynamic similarity features: what the matcher shares with its training. */
#pragma once

#include "face/crop.h"

G_BEGIN_DECLS

#define FI_DSF_WIDTH 48
#define FI_DSF_HEIGHT 54
#define FI_DSF_FRAMING ((FiFraming){ FI_DSF_WIDTH, FI_DSF_HEIGHT, 24, 15 })

G_END_DECLS
