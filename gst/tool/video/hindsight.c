#include "video/hindsight.h"

#include "cli/cli.h"
#include "faceident/elements.h"
#include "faceident/meta.h"
#include "video/chain.h"
#include "video/report.h"

#define MAX_MOMENTS 5
#define MOMENT_SPACING (2 * GST_SECOND) /* Whoever checks one sees this much around it. */

typedef struct {
  GstClockTime time;
  gfloat doubt;
} Moment;

struct _VideoHindsight {
  const GstFiCovering *covering;
  FiCovers *covers;
  GstClockTime lookahead, end;
  gint64 frame_pixels;

  const FiCoverage *next; /* Taken for a frame that the painter has yet to come to. */
  gint is_exhausted;      /* Atomic. */

  GHashTable *faces, *candidates; /* The tracks that were covered: the plain ones, and the rest. */
  GArray *moments;                /* In order, and spaced out. */
};

VideoHindsight *
video_hindsight_new (const GstFiCovering *covering)
{
  VideoHindsight *self = g_new (VideoHindsight, 1);

  *self = (VideoHindsight){ covering, fi_covers_new (), .faces = g_hash_table_new (NULL, NULL),
    .candidates = g_hash_table_new (NULL, NULL),
    .moments = g_array_new (FALSE, FALSE, sizeof (Moment)) };
  return self;
}

void
video_hindsight_free (VideoHindsight *self)
{
  fi_covers_free (self->covers);
  g_hash_table_unref (self->faces);
  g_hash_table_unref (self->candidates);
  g_array_unref (self->moments);
  g_free (self);
}

static void
note_doubt (GArray *moments, Moment moment)
{
  Moment *last = moments->len > 0 ? &g_array_index (moments, Moment, moments->len - 1) : NULL;

  if (!last || moment.time >= last->time + MOMENT_SPACING)
    g_array_append_val (moments, moment);
  else if (moment.doubt > last->doubt)
    *last = moment;
}

static void
count (VideoHindsight *self, const FiCoverage *coverage)
{
  for (guint i = 0; i < coverage->n_covers; i++) {
    const FiCover *cover = &coverage->covers[i];
    gpointer track = GSIZE_TO_POINTER (cover->track);

    if (!gst_fi_covering_hides (self->covering, cover))
      continue;
    note_doubt (self->moments, (Moment){ coverage->time_ns, cover->doubt });
    if (cover->plain) {
      g_hash_table_add (self->faces, track);
      g_hash_table_remove (self->candidates, track);
    } else if (!g_hash_table_contains (self->faces, track)) {
      g_hash_table_add (self->candidates, track);
    }
  }
}

static void
count_ready (VideoHindsight *self, GstClockTime lookahead)
{
  for (const FiCoverage *coverage; (coverage = fi_covers_pop (self->covers, lookahead));)
    count (self, coverage);
}

static GstPadProbeReturn
note_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  VideoHindsight *self = data;
  GstFaceIdentFilter *analyzer = (GstFaceIdentFilter *) GST_PAD_PARENT (pad);
  GstBuffer *buffer = info->data;
  GstClockTime time = gst_fi_stream_time (&analyzer->parent, buffer);
  g_autoptr (GstFiFindings) findings = gst_fi_meta_read (buffer);
  g_auto (GstFiFrame) frame = { 0 };

  if (findings->thorough && findings->result.analysed &&
      gst_fi_frame_map (&frame, analyzer, buffer, GST_MAP_READ)) {
    fi_covers_push (self->covers, &(FiFrame){ frame.image, .time_ns = time }, &findings->result);
    self->end = time + (GST_BUFFER_DURATION_IS_VALID (buffer) ? GST_BUFFER_DURATION (buffer) : 0);
    self->frame_pixels = MAX (self->frame_pixels, (gint64) frame.image.width * frame.image.height);
    count_ready (self, self->lookahead);
  }
  return GST_PAD_PROBE_OK;
}

void
video_hindsight_watch (VideoHindsight *self, GstElement *analyzer, GstClockTime lookahead)
{
  self->lookahead = lookahead;
  video_add_probe (analyzer, "src", GST_PAD_PROBE_TYPE_BUFFER, note_frame, self);
}

#define VIDEO_TYPE_PAINTER (video_painter_get_type ())
G_DECLARE_FINAL_TYPE (VideoPainter, video_painter, VIDEO, PAINTER, GstFaceIdentFilter)

struct _VideoPainter {
  GstFaceIdentFilter parent;

  VideoHindsight *hindsight;
};

G_DEFINE_TYPE (VideoPainter, video_painter, GST_TYPE_FACE_IDENT_FILTER)

static GstFlowReturn
video_painter_transform_ip (GstBaseTransform *transform, GstBuffer *buffer)
{
  VideoPainter *painter = VIDEO_PAINTER (transform);
  VideoHindsight *self = painter->hindsight;
  GstClockTime time = gst_fi_stream_time (transform, buffer);

  while (!self->next || self->next->time_ns < time) {
    if (!(self->next = fi_covers_pop (self->covers, 0))) {
      g_atomic_int_set (&self->is_exhausted, TRUE);
      return GST_BASE_TRANSFORM_FLOW_DROPPED;
    }
  }

  const FiCoverage *coverage = self->next->time_ns == time ? self->next : NULL;
  if (coverage)
    count (self, coverage);
  else
    video_post_note (GST_ELEMENT (painter),
        "gave other frames when it was read again, and the copy has those covered whole");
  return gst_fi_covering_paint (self->covering, coverage, &painter->parent, buffer)
      ? GST_FLOW_OK
      : GST_FLOW_ERROR;
}

static void
video_painter_init (VideoPainter *self)
{
}

static void
video_painter_class_init (VideoPainterClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Cover painter",
      "Filter/Editor/Video", "Paints the covers of an earlier pass", GST_FI_AUTHOR);
  GST_BASE_TRANSFORM_CLASS (klass)->transform_ip = video_painter_transform_ip;
}

GstElement *
video_hindsight_make_painter (VideoHindsight *self)
{
  VideoPainter *painter = g_object_new (VIDEO_TYPE_PAINTER, NULL);

  painter->hindsight = self;
  return GST_ELEMENT (painter);
}

GstClockTime
video_hindsight_get_end (const VideoHindsight *self)
{
  return self->end;
}

gint64
video_hindsight_get_frame_pixels (const VideoHindsight *self)
{
  return self->frame_pixels;
}

gboolean
video_hindsight_is_exhausted (VideoHindsight *self)
{
  return g_atomic_int_get (&self->is_exhausted);
}

static gint
by_falling_doubt (gconstpointer a, gconstpointer b)
{
  gfloat first = ((const Moment *) a)->doubt, second = ((const Moment *) b)->doubt;

  return (first < second) - (first > second);
}

void
video_hindsight_print_summary (VideoHindsight *self)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (GST_CLOCK_TIME_IS_VALID (self->lookahead))
    count_ready (self, 0);

  guint n_faces = g_hash_table_size (self->faces), n_others = g_hash_table_size (self->candidates);
  g_string_printf (text, "covered %u face%s", n_faces, n_faces == 1 ? "" : "s");
  if (n_others > 0)
    g_string_append_printf (text, ", and %u more that may be one", n_others);
  cli_message ("%s", text->str);

  g_string_truncate (text, 0);
  g_array_sort (self->moments, by_falling_doubt);
  for (guint i = 0; i < MIN (self->moments->len, MAX_MOMENTS); i++) {
    g_autofree gchar *time = video_format_time (g_array_index (self->moments, Moment, i).time);

    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", time);
  }
  if (text->len > 0)
    cli_message ("least sure at %s; watch the copy there before publishing it", text->str);
}
