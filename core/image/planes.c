#include "image/planes.h"

#include <libyuv.h>
#include <string.h>

#include "image/hdr.h"

/* Where one of Y, U, V or R, G, B lies. */
typedef struct {
  guint8 plane, offset_bytes, step_bytes;
  guint8 x_shift, y_shift; /* Subsampling, as a power of two. */
  guint8 low_bit; /* Above 0, the sample's top 8 bits start here in a little-endian 16-bit word. */
} Channel;

typedef struct {
  enum {
    GREY,
    YUV,
    RGB
  } kind;
  Channel channels[3];
} Layout;

/* clang-format off */
static const Layout layouts[] = {
  [FI_FORMAT_GRAY8] = { GREY, { {0, 0, 1, 0, 0, 0} } },
  [FI_FORMAT_I420] = { YUV, { {0, 0, 1, 0, 0, 0}, {1, 0, 1, 1, 1, 0}, {2, 0, 1, 1, 1, 0} } },
  [FI_FORMAT_YV12] = { YUV, { {0, 0, 1, 0, 0, 0}, {2, 0, 1, 1, 1, 0}, {1, 0, 1, 1, 1, 0} } },
  [FI_FORMAT_NV12] = { YUV, { {0, 0, 1, 0, 0, 0}, {1, 0, 2, 1, 1, 0}, {1, 1, 2, 1, 1, 0} } },
  [FI_FORMAT_NV21] = { YUV, { {0, 0, 1, 0, 0, 0}, {1, 1, 2, 1, 1, 0}, {1, 0, 2, 1, 1, 0} } },
  [FI_FORMAT_YUY2] = { YUV, { {0, 0, 2, 0, 0, 0}, {0, 1, 4, 1, 0, 0}, {0, 3, 4, 1, 0, 0} } },
  [FI_FORMAT_UYVY] = { YUV, { {0, 1, 2, 0, 0, 0}, {0, 0, 4, 1, 0, 0}, {0, 2, 4, 1, 0, 0} } },
  [FI_FORMAT_Y42B] = { YUV, { {0, 0, 1, 0, 0, 0}, {1, 0, 1, 1, 0, 0}, {2, 0, 1, 1, 0, 0} } },
  [FI_FORMAT_Y444] = { YUV, { {0, 0, 1, 0, 0, 0}, {1, 0, 1, 0, 0, 0}, {2, 0, 1, 0, 0, 0} } },
  [FI_FORMAT_RGB] = { RGB, { {0, 0, 3, 0, 0, 0}, {0, 1, 3, 0, 0, 0}, {0, 2, 3, 0, 0, 0} } },
  [FI_FORMAT_BGR] = { RGB, { {0, 2, 3, 0, 0, 0}, {0, 1, 3, 0, 0, 0}, {0, 0, 3, 0, 0, 0} } },
  [FI_FORMAT_RGBX] = { RGB, { {0, 0, 4, 0, 0, 0}, {0, 1, 4, 0, 0, 0}, {0, 2, 4, 0, 0, 0} } },
  [FI_FORMAT_BGRX] = { RGB, { {0, 2, 4, 0, 0, 0}, {0, 1, 4, 0, 0, 0}, {0, 0, 4, 0, 0, 0} } },
  [FI_FORMAT_XRGB] = { RGB, { {0, 1, 4, 0, 0, 0}, {0, 2, 4, 0, 0, 0}, {0, 3, 4, 0, 0, 0} } },
  [FI_FORMAT_XBGR] = { RGB, { {0, 3, 4, 0, 0, 0}, {0, 2, 4, 0, 0, 0}, {0, 1, 4, 0, 0, 0} } },
  [FI_FORMAT_NV16] = { YUV, { {0, 0, 1, 0, 0, 0}, {1, 0, 2, 1, 0, 0}, {1, 1, 2, 1, 0, 0} } },
  [FI_FORMAT_NV24] = { YUV, { {0, 0, 1, 0, 0, 0}, {1, 0, 2, 0, 0, 0}, {1, 1, 2, 0, 0, 0} } },
  [FI_FORMAT_VUYX] = { YUV, { {0, 2, 4, 0, 0, 0}, {0, 1, 4, 0, 0, 0}, {0, 0, 4, 0, 0, 0} } },
  [FI_FORMAT_P010] = { YUV, { {0, 1, 2, 0, 0, 0}, {1, 1, 4, 1, 1, 0}, {1, 3, 4, 1, 1, 0} } },
  [FI_FORMAT_I420_10] = { YUV, { {0, 0, 2, 0, 0, 2}, {1, 0, 2, 1, 1, 2}, {2, 0, 2, 1, 1, 2} } },
  [FI_FORMAT_I420_12] = { YUV, { {0, 0, 2, 0, 0, 4}, {1, 0, 2, 1, 1, 4}, {2, 0, 2, 1, 1, 4} } },
  [FI_FORMAT_I422_10] = { YUV, { {0, 0, 2, 0, 0, 2}, {1, 0, 2, 1, 0, 2}, {2, 0, 2, 1, 0, 2} } },
  [FI_FORMAT_I422_12] = { YUV, { {0, 0, 2, 0, 0, 4}, {1, 0, 2, 1, 0, 4}, {2, 0, 2, 1, 0, 4} } },
  [FI_FORMAT_Y444_10] = { YUV, { {0, 0, 2, 0, 0, 2}, {1, 0, 2, 0, 0, 2}, {2, 0, 2, 0, 0, 2} } },
  [FI_FORMAT_Y444_12] = { YUV, { {0, 0, 2, 0, 0, 4}, {1, 0, 2, 0, 0, 4}, {2, 0, 2, 0, 0, 4} } },
  [FI_FORMAT_Y444_16] = { YUV, { {0, 1, 2, 0, 0, 0}, {1, 1, 2, 0, 0, 0}, {2, 1, 2, 0, 0, 0} } },
  [FI_FORMAT_Y210] = { YUV, { {0, 1, 4, 0, 0, 0}, {0, 3, 8, 1, 0, 0}, {0, 7, 8, 1, 0, 0} } },
  [FI_FORMAT_Y410] = { YUV, { {0, 1, 4, 0, 0, 4}, {0, 0, 4, 0, 0, 2}, {0, 2, 4, 0, 0, 6} } },
  [FI_FORMAT_GBR_10] = { RGB, { {2, 0, 2, 0, 0, 2}, {0, 0, 2, 0, 0, 2}, {1, 0, 2, 0, 0, 2} } },
  [FI_FORMAT_RGB10A2] = { RGB, { {0, 0, 4, 0, 0, 2}, {0, 1, 4, 0, 0, 4}, {0, 2, 4, 0, 0, 6} } },
  [FI_FORMAT_BGR10A2] = { RGB, { {0, 2, 4, 0, 0, 6}, {0, 1, 4, 0, 0, 4}, {0, 0, 4, 0, 0, 2} } },
};
/* clang-format on */

/* libyuv sums a box's rows in 16 bits, and steps through the source in 16.16 fixed point. */
#define MAX_BOX_ROWS 128
#define MAX_SOURCE_SIDE 32767

static gint
subsampled (gint size, gint shift)
{
  return ((gint64) size + (1 << shift) - 1) >> shift;
}

guint
fi_planes_measure (const FiImage *image, FiPlaneSize sizes[3])
{
  guint n_planes = 0;

  memset (sizes, 0, 3 * sizeof *sizes);
  if ((guint) image->format >= G_N_ELEMENTS (layouts) || image->width < 1 || image->height < 1)
    return 0;

  const Layout *layout = &layouts[image->format];
  for (gint i = 0; i < (layout->kind == GREY ? 1 : 3); i++) {
    const Channel *channel = &layout->channels[i];
    FiPlaneSize *size = &sizes[channel->plane];
    gint64 row_bytes = (gint64) subsampled (image->width, channel->x_shift) * channel->step_bytes;

    size->row_bytes = MAX (size->row_bytes, row_bytes);
    size->n_rows = subsampled (image->height, channel->y_shift);
    n_planes = MAX (n_planes, channel->plane + 1u);
  }
  return n_planes;
}

gboolean
fi_planes_are_valid (const FiImage *image)
{
  FiPlaneSize sizes[3];
  guint n_planes = fi_planes_measure (image, sizes);

  for (guint i = 0; i < n_planes; i++) {
    if (!image->planes[i] || ABS ((gint64) image->strides_bytes[i]) < sizes[i].row_bytes)
      return FALSE;
  }
  return n_planes > 0 && (guint) image->matrix <= FI_MATRIX_BT2020;
}

typedef struct {
  const guint8 *data;
  gint stride_bytes, step_bytes;
  gint width, height;
  gint low_bit;
} Samples;

static inline void
gather_row (const guint8 *row, gint step_bytes, gint low_bit, gint width, guint8 *restrict to)
{
  for (gint x = 0; x < width; x++, row += step_bytes)
    to[x] = low_bit > 0 ? (row[0] | row[1] << 8) >> low_bit : row[0];
}

/* Copies interleaved or deep samples into a plane. libyuv's own splitters write every channel at
 * once. */
static void
gather (const Samples *from, guint8 *to)
{
  gint width = from->width;

  for (gint y = 0; y < from->height; y++, to += width) {
    const guint8 *row = from->data + (gssize) y * from->stride_bytes;

    /* A constant step is what lets the compiler vectorise these. */
    if (from->step_bytes == 2)
      gather_row (row, 2, from->low_bit, width, to);
    else if (from->step_bytes == 4)
      gather_row (row, 4, from->low_bit, width, to);
    else
      gather_row (row, from->step_bytes, from->low_bit, width, to);
  }
}

static void
read_channel (const FiImage *image, gint index, FiBox box, gint width, gint height, guint8 *out)
{
  const Channel *channel = &layouts[image->format].channels[index];
  gint stride_bytes = image->strides_bytes[channel->plane];
  Samples from = {
    .data = image->planes[channel->plane] + (gssize) (box.y >> channel->y_shift) * stride_bytes +
        (box.x >> channel->x_shift) * channel->step_bytes + channel->offset_bytes,
    .stride_bytes = stride_bytes,
    .step_bytes = channel->step_bytes,
    .width = subsampled (box.w, channel->x_shift),
    .height = subsampled (box.h, channel->y_shift),
    .low_bit = channel->low_bit,
  };
  g_autofree guint8 *plane = NULL;

  if (image->interlaced && from.height > 1) {
    gint n_skipped = (box.y >> channel->y_shift) % 2;

    from.data += n_skipped * stride_bytes;
    from.height = (from.height - n_skipped + 1) / 2;
    from.stride_bytes *= 2;
  }
  /* Shrinking this much, every second sample is as good as all of them. */
  while (from.height > height * MAX_BOX_ROWS || from.height > MAX_SOURCE_SIDE) {
    from.height /= 2;
    from.stride_bytes *= 2;
  }
  while (from.width > MAX_SOURCE_SIDE) {
    from.width /= 2;
    from.step_bytes *= 2;
  }

  if (from.step_bytes > 1) {
    plane = g_malloc ((gsize) from.width * from.height);
    gather (&from, plane);
    from.data = plane;
    from.stride_bytes = from.width;
  }
  ScalePlane (
      from.data, from.stride_bytes, from.width, from.height, out, width, width, height, kFilterBox);
}

static const struct YuvConstants *
yuv_constants (const FiImage *image)
{
  static const struct YuvConstants *const constants[][2] = {
    [FI_MATRIX_BT601] = { &kYuvI601Constants, &kYuvJPEGConstants },
    [FI_MATRIX_BT709] = { &kYuvH709Constants, &kYuvF709Constants },
    [FI_MATRIX_BT2020] = { &kYuv2020Constants, &kYuvV2020Constants },
  };

  return constants[image->matrix][image->full_range != FALSE];
}

FiPicture *
fi_planes_read (const FiImage *image, FiBox box, gint width, gint height)
{
  FiPicture *picture = fi_picture_new (width, height);
  gsize area = (gsize) width * height;
  g_autofree guint8 *first = g_malloc (area * 3);
  guint8 *second = first + area, *third = second + area;
  gint half_width = subsampled (width, 1), half_height = subsampled (height, 1);

  read_channel (image, 0, box, width, height, first);
  switch (layouts[image->format].kind) {
    case GREY:
      J400ToARGB (first, width, picture->pixels, width * 4, width, height);
      break;
    case YUV:
      read_channel (image, 1, box, half_width, half_height, second);
      read_channel (image, 2, box, half_width, half_height, third);
      I420ToARGBMatrix (first, width, second, half_width, third, half_width, picture->pixels,
          width * 4, yuv_constants (image), width, height);
      break;
    case RGB:
      read_channel (image, 1, box, width, height, second);
      read_channel (image, 2, box, width, height, third);
      MergeARGBPlane (first, width, second, width, third, width, NULL, 0, picture->pixels,
          width * 4, width, height);
      break;
  }
  if (image->transfer != FI_TRANSFER_SDR)
    fi_hdr_to_sdr (picture, image->transfer);
  return picture;
}

guint8 *
fi_planes_read_grey (const FiImage *image, FiBox box, gint width, gint height)
{
  guint8 *grey = g_malloc ((gsize) width * height);

  read_channel (image, layouts[image->format].kind == RGB ? 1 : 0, box, width, height, grey);
  if (image->transfer != FI_TRANSFER_SDR)
    fi_hdr_grey_to_sdr (grey, (gsize) width * height, image->transfer,
        image->full_range || layouts[image->format].kind != YUV);
  return grey;
}
