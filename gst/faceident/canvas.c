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

/* Sets @samples to @colour's value in each component of @info's format. */
static void
convert_colour (const GstVideoInfo *info, GstFiColour colour, guint8 samples[4])
{
  gdouble r = (colour >> 16) / 255.0, g = (colour >> 8 & 255) / 255.0, b = (colour & 255) / 255.0;
  gdouble levels[] = { r, g, b, 1 };
  gint offsets[GST_VIDEO_MAX_COMPONENTS], scales[GST_VIDEO_MAX_COMPONENTS];
  gdouble kr, kb;

  if (!GST_VIDEO_INFO_IS_RGB (info)) {
    if (!gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb))
      gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT601, &kr, &kb);
    levels[0] = kr * r + (1 - kr - kb) * g + kb * b;
    levels[1] = (b - levels[0]) / (2 * (1 - kb));
    levels[2] = (r - levels[0]) / (2 * (1 - kr));
  }
  gst_video_color_range_offsets (info->colorimetry.range, info->finfo, offsets, scales);
  for (guint i = 0; i < GST_VIDEO_INFO_N_COMPONENTS (info); i++)
    samples[i] = MIN (lround (offsets[i] + scales[i] * levels[i]), 255);
}

/* The samples of one component under a box of pixels. */
typedef struct {
  guint8 *first;
  gint width, height;
  gssize step, stride; /* In bytes, to the next sample and to the next row. */
  guint x_shift, y_shift;
} Samples;

static Samples
find_samples (GstVideoFrame *frame, guint component, FiBox box)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  Samples samples = {
    .step = GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component),
    .stride = GST_VIDEO_FRAME_COMP_STRIDE (frame, component),
    .x_shift = format->w_sub[component],
    .y_shift = format->h_sub[component],
  };
  gint x = box.x >> samples.x_shift, y = box.y >> samples.y_shift;

  samples.first =
      GST_VIDEO_FRAME_COMP_DATA (frame, component) + y * samples.stride + x * samples.step;
  samples.width = GST_VIDEO_SUB_SCALE (samples.x_shift, box.x + box.w) - x;
  samples.height = GST_VIDEO_SUB_SCALE (samples.y_shift, box.y + box.h) - y;
  return samples;
}

/* Widens @box to whole colour samples, within the picture. */
static FiBox
align_box (const GstFiCanvas *self, FiBox box)
{
  const GstVideoFormatInfo *format = self->frame->info.finfo;
  gint across = 1 << format->w_sub[1], down = 1 << format->h_sub[1];
  gint x = GST_ROUND_DOWN_N (box.x, across), y = GST_ROUND_DOWN_N (box.y, down);

  return gst_fi_box_clip ((FiBox){ x, y, GST_ROUND_UP_N (box.x + box.w, across) - x,
                              GST_ROUND_UP_N (box.y + box.h, down) - y },
      self->stored);
}

void
gst_fi_canvas_fill (GstFiCanvas *self, FiBox box, GstFiColour colour)
{
  const GstVideoFormatInfo *format = self->frame->info.finfo;
  guint8 values[4];

  box = align_box (self, gst_fi_box_clip (box, self->stored));
  if (box.w == 0)
    return;

  convert_colour (&self->frame->info, colour, values);
  for (guint i = 0; i < format->n_components; i++) {
    Samples samples = find_samples (self->frame, i, box);

    for (gint x = 0; x < samples.width; x++)
      samples.first[x * samples.step] = values[i];

    /* Once a plane's last component is in its first row, that row is copied down. */
    if (i + 1 == format->n_components || format->plane[i + 1] != format->plane[i]) {
      guint8 *row = samples.first - format->poffset[i];

      for (gint y = 1; y < samples.height; y++)
        memcpy (row + y * samples.stride, row, samples.width * samples.step);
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
  guint8 values[4];

  if (box.w == 0)
    return;

  const guint8 *corner =
      cairo_image_surface_get_data (mask) + (box.y - y) * mask_stride + box.x - x;
  convert_colour (&self->frame->info, colour, values);
  for (guint i = 0; i < GST_VIDEO_FRAME_N_COMPONENTS (self->frame); i++) {
    Samples samples = find_samples (self->frame, i, box);
    gint width = box.w >> samples.x_shift, height = box.h >> samples.y_shift, value = values[i];

    for (gint row = 0; row < height; row++) {
      const guint8 *opacities = corner + (row << samples.y_shift) * mask_stride;
      guint8 *sample = samples.first + row * samples.stride;

      for (gint column = 0; column < width; column++, sample += samples.step) {
        guint opacity = opacities[column << samples.x_shift];

        if (opacity)
          *sample = (*sample * (255 - opacity) + value * opacity + 127) / 255;
      }
    }
  }
}
