#include "video/demuxers.h"

#define MAX_REPEATED_READS 100

typedef struct {
  guint64 offset;
  guint n_repeats;
} Reads;

typedef struct {
  GstBus *bus;            /* The one that the element's bin gave it. */
  GstElement *pipeline;   /* Without a reference, since it holds the element. */
  GThread *adding_thread; /* Only compared. */
} Relay;

/* gst-libav 1.22 reports the end of a file to FFmpeg 5 as a read of no bytes, and on many GIFs
 * FFmpeg then asks again for ever. A read that fails lets it finish. */
static GstPadProbeReturn
fail_endless_reads (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Reads *reads = data;

  reads->n_repeats = info->offset == reads->offset ? reads->n_repeats + 1 : 0;
  reads->offset = info->offset;
  return reads->n_repeats > MAX_REPEATED_READS ? GST_PAD_PROBE_HANDLED : GST_PAD_PROBE_PASS;
}

/* decodebin discards an element's errors until it has finished plugging it, so as to try another.
 * But by then a demuxer's own thread is running, and may already have given up on the file. Its
 * error therefore goes straight to the pipeline. */
static GstBusSyncReply
relay_message (GstBus *bus, GstMessage *message, gpointer data)
{
  const Relay *relay = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR && g_thread_self () != relay->adding_thread)
    gst_element_post_message (relay->pipeline, message);
  else
    gst_bus_post (relay->bus, message);
  return GST_BUS_DROP;
}

static void
free_relay (gpointer relay)
{
  gst_object_unref (((Relay *) relay)->bus);
  g_free (relay);
}

static void
on_element_added (GstBin *source, GstBin *parent, GstElement *element, GstElement *pipeline)
{
  const gchar *kind = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  if (kind && strstr (kind, "Demux")) {
    g_autoptr (GstBus) bus = gst_bus_new ();
    Relay *relay = g_new (Relay, 1);

    *relay = (Relay){ gst_element_get_bus (element), pipeline, g_thread_self () };
    gst_bus_set_sync_handler (bus, relay_message, relay, free_relay);
    gst_element_set_bus (element, bus);
  }
  if (g_str_has_prefix (GST_ELEMENT_NAME (element), "avdemux_")) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");

    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BLOCK, fail_endless_reads,
        g_new0 (Reads, 1), g_free);
  }
}

void
video_mend_demuxers (GstElement *source, GstElement *pipeline)
{
  g_signal_connect (source, "deep-element-added", G_CALLBACK (on_element_added), pipeline);
}
