#include "reel.h"

#include <libyuv.h>

#define TO_720P "videoscale ! video/x-raw,width=1280,height=720,pixel-aspect-ratio=1/1"
#define N_FRAMES 600 /* Of those that could go on for ever. */
#define NOISE 10     /* Grey levels either way. */

#define COLUMNS 5
#define N_TILES 10
#define TILE_WIDTH 384
#define TILE_HEIGHT 540
#define TO_TILE \
  "videocrop left=150 right=148 ! videoscale add-borders=false ! video/x-raw,width=384,height=540"

void
fi_reel_signers (FiProjector project, gpointer data)
{
  g_auto (GStrv) clips = fi_footage_list_signers ();

  for (gchar **clip = clips; *clip; clip++) {
    g_autoptr (FiFootage) footage = fi_footage_open (*clip, TO_720P);
    g_autofree gchar *signer = fi_footage_owner (*clip);
    const gchar *newcomers[] = { signer, NULL };

    for (guint i = 0; fi_footage_next (footage); i++)
      project (footage->sample, i == 0 ? newcomers : NULL, data);
  }
}

static FiFootage *
open_room (void)
{
  g_autofree gchar *path = fi_test_data ("video/room.mp4");

  return fi_footage_open (path, TO_720P);
}

void
fi_reel_room (FiProjector project, gpointer data)
{
  g_autoptr (FiFootage) footage = open_room ();

  while (fi_footage_next (footage))
    project (footage->sample, NULL, data);
}

/* Unmaps @frame, and hands it on. */
static void
project_frame (
    GstVideoFrame *frame, FiProjector project, const gchar *const *newcomers, gpointer data)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&frame->info);
  g_autoptr (GstSample) sample = gst_sample_new (frame->buffer, caps, NULL, NULL);

  gst_video_frame_unmap (frame);
  project (sample, newcomers, data);
}

static GstVideoFrame
frame_new (gint width, gint height)
{
  GstVideoInfo info;
  GstVideoFrame frame;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_I420, width, height);
  info.fps_n = 30;

  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, info.size, NULL);
  g_assert_true (gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));
  return frame;
}

void
fi_reel_still (FiProjector project, gpointer data)
{
  g_autoptr (FiFootage) footage = open_room ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  const gint n_pixels = 1280 * 720;
  g_autofree gint8 *noise = g_new (gint8, 2 * n_pixels);

  for (gint i = 0; i < 2 * n_pixels; i++)
    noise[i] = g_rand_int_range (rand, -NOISE, NOISE + 1);
  g_assert_true (fi_footage_next (footage));

  for (gint i = 0; i < N_FRAMES; i++) {
    GstVideoFrame frame = frame_new (1280, 720);
    const gint8 *fresh = noise + g_rand_int_range (rand, 0, n_pixels);
    guint8 *luma = frame.data[0];

    gst_video_frame_copy (&frame, &footage->frame);
    for (gint j = 0; j < n_pixels; j++)
      luma[j] = CLAMP (luma[j] + fresh[j], 0, 255);
    project_frame (&frame, project, NULL, data);
  }
}

static GPtrArray *
load_tile (const gchar *clip)
{
  g_autoptr (FiFootage) footage = fi_footage_open (clip, TO_TILE);
  GPtrArray *frames = g_ptr_array_new_with_free_func (g_free);
  const FiImage *image = &footage->image;

  while (fi_footage_next (footage)) {
    guint8 *planes = g_malloc (3 * TILE_WIDTH * TILE_HEIGHT);

    for (gint i = 0; i < 3; i++)
      CopyPlane (image->planes[i], image->strides_bytes[i], planes + i * TILE_WIDTH * TILE_HEIGHT,
          TILE_WIDTH, TILE_WIDTH >> (i > 0), TILE_HEIGHT >> (i > 0));
    g_ptr_array_add (frames, planes);
  }
  return frames;
}

static void
paste_tile (GstVideoFrame *frame, gint place, const GPtrArray *tile, gint time)
{
  gint last = tile->len - 1;
  const guint8 *planes = tile->pdata[last - ABS (time % (2 * last) - last)];

  for (gint i = 0; i < 3; i++) {
    gint width = TILE_WIDTH >> (i > 0), height = TILE_HEIGHT >> (i > 0);
    gint stride = GST_VIDEO_FRAME_PLANE_STRIDE (frame, i);
    guint8 *corner =
        (guint8 *) frame->data[i] + place / COLUMNS * height * stride + place % COLUMNS * width;

    CopyPlane (planes + i * TILE_WIDTH * TILE_HEIGHT, TILE_WIDTH, corner, stride, width, height);
  }
}

void
fi_reel_mosaic (FiProjector project, gpointer data)
{
  g_auto (GStrv) clips = fi_footage_list_signers ();
  g_auto (GStrv) signers = g_new0 (gchar *, N_TILES + 1);
  g_autoptr (GPtrArray) tiles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (gint i = 0; i < N_TILES; i++) {
    g_ptr_array_add (tiles, load_tile (clips[i]));
    signers[i] = fi_footage_owner (clips[i]);
  }
  for (gint time = 0; time < N_FRAMES; time++) {
    GstVideoFrame frame = frame_new (1920, 1080);

    for (gint i = 0; i < N_TILES; i++)
      paste_tile (&frame, i, tiles->pdata[i], time);
    project_frame (&frame, project, time == 0 ? (const gchar *const *) signers : NULL, data);
  }
}
