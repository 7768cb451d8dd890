#include "canvas.h"

#include <math.h>

/* From the unit square of the view to that of the stored picture: xx, yx, xy, yy, x0, y0. */
static const cairo_matrix_t orientations[] = {
  [FI_ORIENTATION_UPRIGHT] = { 1, 0, 0, 1, 0, 0 },
  [FI_ORIENTATION_TURN_RIGHT] = { 0, -1, 1, 0, 0, 1 },
  [FI_ORIENTATION_TURN_180] = { -1, 0, 0, -1, 1, 1 },
  [FI_ORIENTATION_TURN_LEFT] = { 0, 1, -1, 0, 1, 0 },
  [FI_ORIENTATION_FLIP_LEFT_RIGHT] = { -1, 0, 0, 1, 1, 0 },
  [FI_ORIENTATION_FLIP_TOP_BOTTOM] = { 1, 0, 0, -1, 0, 1 },
  [FI_ORIENTATION_TRANSPOSE] = { 0, 1, 1, 0, 0, 0 },
  [FI_ORIENTATION_TRANSVERSE] = { 0, -1, -1, 0, 1, 1 },
};

GstFiCanvas
gst_fi_canvas_for (GstFiFrame *frame)
{
  const FiImage *image = &frame->image;
  const cairo_matrix_t *turn = &orientations[image->orientation];
  cairo_matrix_t to_crop = { image->crop.w, 0, 0, image->crop.h, image->crop.x, image->crop.y };
  gdouble across = image->crop.w * MAX (image->pixel_aspect, 1);
  gdouble down = image->crop.h * MAX (1 / image->pixel_aspect, 1);
  GstFiCanvas self = {
    .frame = &frame->video,
    .stored = { 0, 0, image->width, image->height },
    .width = turn->xx != 0 ? across : down,
    .height = turn->xx != 0 ? down : across,
  };

  cairo_matrix_multiply (&self.to_stored, turn, &to_crop);
  cairo_matrix_scale (&self.to_stored, 1 / self.width, 1 / self.height);
  return self;
}

static cairo_rectangle_t
transform_rectangle (const cairo_matrix_t *matrix, cairo_rectangle_t rect)
{
  cairo_matrix_transform_point (matrix, &rect.x, &rect.y);
  cairo_matrix_transform_distance (matrix, &rect.width, &rect.height);
  return (cairo_rectangle_t){ rect.x + MIN (rect.width, 0), rect.y + MIN (rect.height, 0),
    fabs (rect.width), fabs (rect.height) };
}

cairo_rectangle_t
gst_fi_canvas_box_to_view (const GstFiCanvas *self, FiBox box)
{
  cairo_matrix_t to_view = self->to_stored;

  cairo_matrix_invert (&to_view);
  return transform_rectangle (&to_view, (cairo_rectangle_t){ box.x, box.y, box.w, box.h });
}

FiBox
gst_fi_canvas_view_to_box (const GstFiCanvas *self, cairo_rectangle_t rect)
{
  const gdouble slack = 1e-6; /* So that a rounding error adds no pixel. */
  cairo_rectangle_t stored = transform_rectangle (&self->to_stored, rect);
  gint x = floor (stored.x + slack), y = floor (stored.y + slack);

  return (FiBox){ x, y, ceil (stored.x + stored.width - slack) - x,
    ceil (stored.y + stored.height - slack) - y };
}

/* Every format is painted through GStreamer's routines that unpack a row and pack it again. An
 * unpacked pixel is AYUV or ARGB, in bytes or, for a format of more than 8 bits, in words. */
typedef union {
  guint8 bytes[4];
  guint16 words[4];
} Pixel;

static gboolean
is_deep (const GstVideoFormatInfo *format)
{
  return format->bits > 8;
}

static Pixel
convert_colour (const GstVideoInfo *info, GstFiColour colour)
{
  gdouble r = (colour >> 16) / 255.0, g = (colour >> 8 & 255) / 255.0, b = (colour & 255) / 255.0;
  gdouble levels[] = { r, g, b, 1 };
  gint offsets[GST_VIDEO_MAX_COMPONENTS], scales[GST_VIDEO_MAX_COMPONENTS];
  gdouble kr, kb;
  Pixel pixel;

  if (!GST_VIDEO_INFO_IS_RGB (info)) {
    if (!gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb))
      gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, &kr, &kb);
    levels[0] = kr * r + (1 - kr - kb) * g + kb * b;
    levels[1] = (b - levels[0]) / (2 * (1 - kb));
    levels[2] = (r - levels[0]) / (2 * (1 - kr));
  }
  gst_video_color_range_offsets (info->colorimetry.range,
      gst_video_format_get_info (info->finfo->unpack_format), offsets, scales);
  for (guint i = 0; i < 4; i++) {
    glong value = lround (offsets[i] + scales[i] * levels[i]);

    if (is_deep (info->finfo))
      pixel.words[(i + 1) % 4] = MIN (value, G_MAXUINT16);
    else
      pixel.bytes[(i + 1) % 4] = MIN (value, G_MAXUINT8);
  }
  return pixel;
}

/* A box of the frame, as a picture of its own. */
typedef struct {
  const GstVideoFormatInfo *format;
  FiBox box;
  gpointer planes[GST_VIDEO_MAX_PLANES];
  const gint *strides;
} Window;

/* Widens @box to whole colour samples, within the picture. The window's may be empty. */
static Window
open_window (const GstFiCanvas *self, FiBox box)
{
  const GstVideoFormatInfo *format = self->frame->info.finfo;
  Window window = { .format = format, .strides = self->frame->info.stride };
  gint across = 1 << format->w_sub[1], down = 1 << format->h_sub[1];

  box = gst_fi_box_clip (box, self->stored);

  gint x = GST_ROUND_DOWN_N (box.x, across), y = GST_ROUND_DOWN_N (box.y, down);
  window.box = gst_fi_box_clip ((FiBox){ x, y, GST_ROUND_UP_N (box.x + box.w, across) - x,
                                    GST_ROUND_UP_N (box.y + box.h, down) - y },
      self->stored);
  for (guint i = 0; i < format->n_components; i++) {
    guint plane = format->plane[i];

    window.planes[plane] = (guint8 *) self->frame->data[plane] +
        (gssize) (y >> format->h_sub[i]) * window.strides[plane] +
        (x >> format->w_sub[i]) * format->pixel_stride[i];
  }
  return window;
}

static void
read_row (const Window *window, gint y, gpointer row)
{
  window->format->unpack_func (window->format, GST_VIDEO_PACK_FLAG_NONE, row,
      (gpointer *) window->planes, window->strides, 0, y, window->box.w);
}

static void
write_row (Window *window, gint y, gpointer row)
{
  window->format->pack_func (window->format, GST_VIDEO_PACK_FLAG_NONE, row, 0, window->planes,
      window->strides, GST_VIDEO_CHROMA_SITE_UNKNOWN, y, window->box.w);
}

static void
repeat_first_row (Window *window)
{
  const GstVideoFormatInfo *format = window->format;

  for (guint plane = 0; plane < format->n_planes; plane++) {
    guint8 *first = window->planes[plane];
    gint row_bytes = 0, n_rows = 0;

    for (guint i = 0; i < format->n_components; i++) {
      if (format->plane[i] != plane)
        continue;
      row_bytes = MAX (row_bytes,
          GST_VIDEO_FORMAT_INFO_SCALE_WIDTH (format, i, window->box.w) * format->pixel_stride[i]);
      n_rows = GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (format, i, window->box.h);
    }
    for (gssize y = 1; y < n_rows; y++)
      memcpy (first + y * window->strides[plane], first, row_bytes);
  }
}

gdouble
gst_fi_canvas_measure_light (const GstFiCanvas *self)
{
  const gint n_rows = 16, channel = GST_VIDEO_INFO_IS_RGB (&self->frame->info) ? 2 : 1;
  Window window = open_window (self, self->stored);
  g_autofree Pixel *row = g_new (Pixel, window.box.w);
  guint64 sum = 0;

  for (gint i = 0; i < n_rows; i++) {
    read_row (&window, (2 * i + 1) * window.box.h / (2 * n_rows), row);
    for (gint x = 0; x < window.box.w; x++)
      sum +=
          is_deep (window.format) ? row[x].words[channel] >> 8 : ((guint8 *) row)[4 * x + channel];
  }
  return sum / (255.0 * n_rows * window.box.w);
}

void
gst_fi_canvas_fill (GstFiCanvas *self, FiBox box, GstFiColour colour)
{
  Window window = open_window (self, box);
  Pixel pixel = convert_colour (&self->frame->info, colour);
  gsize pixel_bytes = is_deep (window.format) ? sizeof pixel.words : sizeof pixel.bytes;
  g_autofree guint8 *row = g_malloc_n (window.box.w, pixel_bytes);

  for (gint x = 0; x < window.box.w; x++)
    memcpy (row + x * pixel_bytes, &pixel, pixel_bytes);
  if (window.box.w > 0) {
    write_row (&window, 0, row);
    repeat_first_row (&window);
  }
}

/* Lays @pixel on @width pixels of @row, from the one at @first. */
static void
blend_row (gpointer row, gboolean deep, gint first, gint width, const guint8 *restrict opacities,
    Pixel pixel)
{
  if (deep) {
    guint16 *words = (guint16 *) row + 4 * first;

    for (gint x = 0; x < width; x++, words += 4) {
      for (gint i = 0; i < 4; i++)
        words[i] = (words[i] * (255u - opacities[x]) + pixel.words[i] * opacities[x] + 127) / 255;
    }
  } else {
    guint8 *bytes = (guint8 *) row + 4 * first;

    /* The sum fits 16 bits, and saying so lets the compiler take twice as many at once. */
    for (gint x = 0; x < width; x++, bytes += 4) {
      for (gint i = 0; i < 4; i++)
        bytes[i] =
            (guint16) (bytes[i] * (255 - opacities[x]) + pixel.bytes[i] * opacities[x] + 127) / 255;
    }
  }
}

void
gst_fi_canvas_stencil (GstFiCanvas *self, cairo_surface_t *mask, gint x, gint y, GstFiColour colour)
{
  FiBox whole = { x, y, cairo_image_surface_get_width (mask),
    cairo_image_surface_get_height (mask) };
  FiBox box = gst_fi_box_clip (whole, self->stored);
  gssize mask_stride = cairo_image_surface_get_stride (mask);
  Window window = open_window (self, box);
  Pixel pixel = convert_colour (&self->frame->info, colour);
  g_autofree Pixel *row = g_new (Pixel, window.box.w);

  for (gint at = box.y; at < box.y + box.h; at++) {
    read_row (&window, at - window.box.y, row);
    blend_row (row, is_deep (window.format), box.x - window.box.x, box.w,
        cairo_image_surface_get_data (mask) + (at - y) * mask_stride + box.x - x, pixel);
    write_row (&window, at - window.box.y, row);
  }
}
