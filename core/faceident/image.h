/* Pictures that the library reads: views of the caller's pixels, and photos from files. */
#pragma once

#include "faceident/base.h"

G_BEGIN_DECLS

/* Named by the order of the bytes in memory. X is padding or alpha, and is ignored. */
typedef enum {
  FI_FORMAT_GRAY8,
  FI_FORMAT_I420,
  FI_FORMAT_YV12,
  FI_FORMAT_NV12,
  FI_FORMAT_NV21,
  FI_FORMAT_YUY2,
  FI_FORMAT_UYVY,
  FI_FORMAT_Y42B,
  FI_FORMAT_Y444,
  FI_FORMAT_RGB,
  FI_FORMAT_BGR,
  FI_FORMAT_RGBX,
  FI_FORMAT_BGRX,
  FI_FORMAT_XRGB,
  FI_FORMAT_XBGR,
  FI_FORMAT_NV16,
  FI_FORMAT_NV24,
  FI_FORMAT_VUYX,
  /* Deeper formats, in little-endian words, laid out as GStreamer's of these names are. The top 8
   * bits of each sample are read. */
  FI_FORMAT_P010, /* Or P012, or P016. */
  FI_FORMAT_I420_10,
  FI_FORMAT_I420_12,
  FI_FORMAT_I422_10,
  FI_FORMAT_I422_12,
  FI_FORMAT_Y444_10,
  FI_FORMAT_Y444_12,
  FI_FORMAT_Y444_16,
  FI_FORMAT_Y210, /* Or Y212. */
  FI_FORMAT_Y410,
  FI_FORMAT_GBR_10,
  FI_FORMAT_RGB10A2,
  FI_FORMAT_BGR10A2,
} FiFormat;

typedef enum {
  FI_MATRIX_BT601,
  FI_MATRIX_BT709,
  FI_MATRIX_BT2020,
} FiMatrix;

/* PQ and HLG are those of ITU-R BT.2100, and imply its primaries. */
typedef enum {
  FI_TRANSFER_SDR,
  FI_TRANSFER_PQ,
  FI_TRANSFER_HLG,
} FiTransfer;

/* What must be done to the stored picture to stand it upright. The values are those of
 * GstVideoOrientationMethod. */
typedef enum {
  FI_ORIENTATION_UPRIGHT,
  FI_ORIENTATION_TURN_RIGHT,
  FI_ORIENTATION_TURN_180,
  FI_ORIENTATION_TURN_LEFT,
  FI_ORIENTATION_FLIP_LEFT_RIGHT,
  FI_ORIENTATION_FLIP_TOP_BOTTOM,
  FI_ORIENTATION_TRANSPOSE,  /* Across the diagonal from the upper left. */
  FI_ORIENTATION_TRANSVERSE, /* Across the diagonal from the upper right. */
} FiOrientation;

/* A rectangle in whole pixels of a picture as it is stored. */
typedef struct {
  gint x, y, w, h;
} FiBox;

/* Pixel (i, j) covers [i, i + 1) x [j, j + 1). */
typedef struct {
  gfloat x, y;
} FiPoint;

/**
 * FiImage:
 * @planes: (array fixed-size=3) (element-type gpointer):
 *
 * A view of pixels that someone else owns. Zero is a sound value for every field after
 * @strides_bytes.
 */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): new fields go at the end. */
typedef struct {
  FiFormat format;
  gint width, height;
  const guint8 *planes[3]; /* In the format's own order: YV12 has Y, V, U. */
  gint strides_bytes[3];
  FiMatrix matrix;           /* For YUV formats. */
  gboolean full_range;       /* For YUV formats: luma spans 0 to 255 rather than 16 to 235. */
  FiOrientation orientation; /* Faces are sought upright; boxes refer to the stored picture. */
  FiBox crop;                /* The part that holds the picture; empty means all of it. */
  gdouble pixel_aspect;      /* A pixel's width over its height; 0 means square. */
  FiTransfer transfer;       /* HDR is tone-mapped to SDR as it is read. */
  gboolean interlaced;       /* The odd rows are of another moment, and are not read. */

  /*< private >*/
  gpointer reserved[4];
} FiImage;

/* A decoded photo. It never changes, so any thread may read it. */
typedef struct _FiPhoto FiPhoto;

/**
 * fi_photo_load: (constructor)
 * @path: (type filename):
 *
 * Reads @path by its content, whatever its name, and stands it upright. With @max_side above 0, a
 * larger photo is shrunk to fit as it is read. Fails with FI_ERROR_PHOTO or FI_ERROR_LIMIT.
 */
FI_API FiPhoto *fi_photo_load (const gchar *path, gint max_side, GError **error);

/**
 * fi_photo_free: (skip)
 */
FI_API void fi_photo_free (FiPhoto *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiPhoto, fi_photo_free)

/**
 * fi_photo_get_image:
 *
 * Returns: (transfer none): valid as long as @self is
 */
FI_API const FiImage *fi_photo_get_image (const FiPhoto *self);

/* Returns @image as a JPEG file's bytes, upright and with square pixels. */
FI_API GBytes *fi_image_to_jpeg (const FiImage *image, GError **error);

G_END_DECLS
