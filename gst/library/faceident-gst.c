#include "faceident-gst.h"

#include "faceident/frame.h"
#include "faceident/meta.h"

FiImage *
fi_image_new_from_sample (GstSample *sample, GError **error)
{
  const GstCaps *caps = gst_sample_get_caps (sample);
  GstVideoInfo info;

  if (!caps || !gst_sample_get_buffer (sample)) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PARAMS, "the sample lacks a buffer or caps");
    return NULL;
  }
  if (!gst_fi_frame_info_from_caps (&info, caps)) {
    g_autofree gchar *text = gst_caps_to_string (caps);

    g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
        "a sample must be raw video in one of faceident's formats, which videoconvert gives, and "
        "this is %s",
        text);
    return NULL;
  }

  /* This copy shares the pixels, and is writable as the mapping requires. */
  g_autoptr (GstBuffer) buffer = gst_buffer_copy (gst_sample_get_buffer (sample));
  g_auto (GstFiFrame) frame = { 0 };
  return gst_fi_frame_map_buffer (&frame, &info, buffer, GST_MAP_READ, error)
      ? fi_image_copy (&frame.image)
      : NULL;
}

FiResult *
fi_result_from_buffer (GstBuffer *buffer)
{
  g_autoptr (GstFiFindings) findings = gst_fi_meta_read (buffer);

  return findings ? fi_result_copy (&findings->result) : NULL;
}
