/* Small pictures that the library owns, all in one format, and warps out of them. */
#pragma once

#include "faceident/image.h"
#include "image/geometry.h"

G_BEGIN_DECLS

/* Four bytes a pixel, B G R and 255, with no padding between rows: on a little-endian machine,
 * cairo's RGB24. */
typedef struct {
  gint width, height;
  guint8 pixels[];
} FiPicture;

/* The pixels are not set. */
FiPicture *fi_picture_new (gint width, gint height);
FiPicture *fi_picture_copy (const FiPicture *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiPicture, g_free)

/* A view of @self, valid as long as it is. */
FiImage fi_picture_as_image (const FiPicture *self);

/* A JPEG file's bytes. @quality is up to 100. */
#define FI_JPEG_QUALITY 95
GBytes *fi_picture_to_jpeg (const FiPicture *picture, gint quality, GError **error);

/* Replaces @picture with itself turned anticlockwise, and keeps the map @from_picture true of it.
 */
void fi_picture_turn_back (FiPicture **picture, guint quarter_turns, FiAffine *from_picture);

/* Replaces @picture with one of @width x @height, no smaller, that has it in the middle and its
 * mirror images all around. */
void fi_picture_reflect (FiPicture **picture, gint width, gint height);

/* Makes grey what is all but pure black. */
void fi_picture_lift_black (FiPicture *self);

/* Averages each pixel with its neighbours, by weights of 1, 2 and 1 each way. */
void fi_picture_smooth (FiPicture *self);

/* How a network wants its colours: (byte - offset) * gain. */
typedef struct {
  gfloat offset, gain;
  gboolean blue_first; /* BGR rather than RGB. */
} FiLevels;

/* Writes @self as RGB floats into the top left of an array @row_pixels wide. */
void fi_picture_to_floats (
    const FiPicture *self, const FiLevels *levels, gfloat *rgb, gint row_pixels);

/* Fills @side x @side RGB floats. @to_picture takes points of the output into @self. Sampling is
 * bilinear and repeats the edge pixels. */
void fi_picture_warp_floats (const FiPicture *self, const FiAffine *to_picture,
    const FiLevels *levels, gint side, gfloat *rgb);

/* Fills @width x @height grey bytes likewise, averaging where the map shrinks. */
void fi_picture_warp_grey (
    const FiPicture *self, const FiAffine *to_picture, gint width, gint height, guint8 *grey);

/* Returns a picture whose every pixel is taken from a point of @self. @nodes gives those points at
 * the corners of @columns x @rows square cells of @cell_pixels, row by row. */
FiPicture *fi_picture_warp_mesh (
    const FiPicture *self, const FiPoint *nodes, gint columns, gint rows, gint cell_pixels);

G_END_DECLS
