/* Turns PQ and HLG pixels into the SDR ones that the networks were trained on. */
#pragma once

#include "image/picture.h"

G_BEGIN_DECLS

/* @picture holds BT.2100 R'G'B' with @transfer, which is not SDR, and is left with BT.709's.
 * One that is bright as a whole is dimmed. */
void fi_hdr_to_sdr (FiPicture *picture, FiTransfer transfer);

/* Likewise for @n_samples of brightness, which stay in the range that @full_range names. They
 * are never dimmed, so that frames can be compared. */
void fi_hdr_grey_to_sdr (
    guint8 *samples, gsize n_samples, FiTransfer transfer, gboolean full_range);

G_END_DECLS
