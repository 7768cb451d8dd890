#include "rig.h"

#include <unistd.h>

#define WALL 0x9098a0ff
#define MIN_OVERLAP 0.7

static const struct {
  const gchar *photo;
  FiBox face;
} people[] = {
  [RIG_GRACE] = { FI_TEST_HOPPER, { 162, 132, 196, 196 } },
  [RIG_STRANGER] = { FI_TEST_SOLVAY, { 896, 783, 74, 74 } },
};

GST_PLUGIN_STATIC_DECLARE (faceident);

Suite *
rig_suite_new (const gchar *name)
{
  GST_PLUGIN_STATIC_REGISTER (faceident);
  return suite_create (name);
}

GdkPixbuf *
rig_scene_new (gint width, gint height)
{
  GdkPixbuf *scene = gdk_pixbuf_new (GDK_COLORSPACE_RGB, FALSE, 8, width, height);

  gdk_pixbuf_fill (scene, WALL);
  return scene;
}

void
rig_scene_add (GdkPixbuf *scene, RigPerson person, FiBox box)
{
  static GdkPixbuf *photos[G_N_ELEMENTS (people)];
  FiBox face = people[person].face;
  gdouble scale = (gdouble) box.w / face.w;
  gint left = MAX (box.x - box.w / 3, 0), top = MAX (box.y - box.h / 2, 0);
  gint right = MIN (box.x + box.w * 4 / 3, gdk_pixbuf_get_width (scene));
  gint bottom = MIN (box.y + box.h * 4 / 3, gdk_pixbuf_get_height (scene));

  if (!photos[person])
    photos[person] = gdk_pixbuf_new_from_file (people[person].photo, NULL);
  fail_unless (photos[person] != NULL, "cannot read %s", people[person].photo);
  if (right > left && bottom > top)
    gdk_pixbuf_scale (photos[person], scene, left, top, right - left, bottom - top,
        box.x - face.x * scale, box.y - face.y * scale, scale, scale, GDK_INTERP_BILINEAR);
}

GdkPixbuf *
rig_scene_of_one (void)
{
  GdkPixbuf *scene = rig_scene_new (320, 240);

  rig_scene_add (scene, RIG_GRACE, RIG_GRACE_BOX);
  return scene;
}

GdkPixbuf *
rig_scene_of_two (void)
{
  GdkPixbuf *scene = rig_scene_of_one ();

  rig_scene_add (scene, RIG_STRANGER, RIG_STRANGER_BOX);
  return scene;
}

GstVideoInfo
rig_info (GstVideoFormat format, gint width, gint height)
{
  GstVideoInfo info;

  fail_unless (gst_video_info_set_format (&info, format, width, height));
  info.fps_n = GST_SECOND / RIG_FRAME_TIME;
  return info;
}

static void
convert (GstBuffer *buffer, const GstVideoInfo *info, GdkPixbuf *pixbuf, gboolean into_buffer)
{
  GstVideoFrame frame, picture = { 0 };

  picture.info = rig_info (
      GST_VIDEO_FORMAT_RGB, gdk_pixbuf_get_width (pixbuf), gdk_pixbuf_get_height (pixbuf));
  picture.info.fps_n = info->fps_n;
  picture.info.stride[0] = gdk_pixbuf_get_rowstride (pixbuf);
  picture.data[0] = gdk_pixbuf_get_pixels (pixbuf);
  fail_unless (
      gst_video_frame_map (&frame, info, buffer, into_buffer ? GST_MAP_WRITE : GST_MAP_READ));

  GstVideoFrame *from = into_buffer ? &picture : &frame, *to = into_buffer ? &frame : &picture;
  GstVideoConverter *converter = gst_video_converter_new (&from->info, &to->info, NULL);

  gst_video_converter_frame (converter, from, to);
  gst_video_converter_free (converter);
  gst_video_frame_unmap (&frame);
}

GstBuffer *
rig_render (GdkPixbuf *scene, const GstVideoInfo *info)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, info->size, NULL);

  gst_buffer_memset (buffer, 0, 0x55, info->size);
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (info), info->width,
      info->height, GST_VIDEO_INFO_N_PLANES (info), (gsize *) info->offset, (gint *) info->stride);
  convert (buffer, info, scene, TRUE);
  return buffer;
}

GdkPixbuf *
rig_look (GstBuffer *buffer, const GstVideoInfo *info)
{
  GdkPixbuf *picture = rig_scene_new (info->width, info->height);

  convert (buffer, info, picture, FALSE);
  return picture;
}

gchar *
rig_path (Rig *self, const gchar *relative)
{
  return g_build_filename (self->folder, relative, NULL);
}

static gchar *
expand (Rig *self, const gchar *text)
{
  GString *expanded = g_string_new (text);

  g_string_replace (expanded, "@", self->folder, 0);
  return g_string_free (expanded, FALSE);
}

Rig *
rig_new (const gchar *description)
{
  Rig *self = g_new0 (Rig, 1);

  self->folder = fi_scratch_new ();

  g_autofree gchar *gallery = rig_path (self, "people");
  g_autofree gchar *photo = rig_path (self, "people/" RIG_NAME ".jpg");
  fail_unless (g_mkdir_with_parents (gallery, 0700) == 0 && symlink (FI_TEST_HOPPER, photo) == 0);

  g_autofree gchar *expanded = expand (self, description);
  self->harness = gst_harness_new_parse (expanded);
  self->bus = gst_bus_new ();
  gst_element_set_bus (self->harness->element, self->bus);
  gst_harness_set_live (self->harness, FALSE);
  return self;
}

void
rig_free (Rig *self)
{
  gst_bus_set_flushing (self->bus, TRUE);
  gst_element_set_state (self->harness->element, GST_STATE_PLAYING);
  gst_harness_teardown (self->harness);
  gst_object_unref (self->bus);
  fi_scratch_free (self->folder);
  g_free (self);
}

void
rig_set (Rig *self, const gchar *factory, const gchar *property, const gchar *value)
{
  g_autoptr (GstElement) element = gst_harness_find_element (self->harness, factory);
  g_autofree gchar *expanded = expand (self, value);

  gst_util_set_object_arg (G_OBJECT (element), property, expanded);
}

void
rig_set_info (Rig *self, GstVideoInfo info)
{
  GstCaps *caps = gst_video_info_to_caps (&info);

  /* The harness would begin a new segment too. */
  if (self->info.finfo) {
    fail_unless (gst_harness_push_event (self->harness, gst_event_new_caps (caps)));
    gst_caps_unref (caps);
  } else {
    gst_harness_set_src_caps (self->harness, caps);
  }
  self->info = info;
}

void
rig_set_orientation (Rig *self, const gchar *tag)
{
  gst_harness_push_event (
      self->harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, tag, NULL)));
}

GstFlowReturn
rig_push (Rig *self, GstBuffer *buffer)
{
  GST_BUFFER_PTS (buffer) = self->time;
  GST_BUFFER_DURATION (buffer) = RIG_FRAME_TIME;
  if (GST_CLOCK_TIME_IS_VALID (self->time))
    self->time += RIG_FRAME_TIME;
  return gst_harness_push (self->harness, buffer);
}

GstBuffer *
rig_repeat (Rig *self, GstBuffer *buffer, guint n)
{
  GstBuffer *last = NULL;

  for (guint i = 0; i < n; i++) {
    fail_unless_equals_int (rig_push (self, gst_buffer_copy (buffer)), GST_FLOW_OK);
    gst_clear_buffer (&last);
    last = gst_harness_pull (self->harness);
  }
  return last;
}

GstBuffer *
rig_show (Rig *self, GdkPixbuf *scene, guint n)
{
  if (!self->info.finfo)
    rig_set_info (self,
        rig_info (
            GST_VIDEO_FORMAT_I420, gdk_pixbuf_get_width (scene), gdk_pixbuf_get_height (scene)));

  g_autoptr (GstBuffer) buffer = rig_render (scene, &self->info);
  return rig_repeat (self, buffer, n);
}

gchar *
rig_pop_events (Rig *self)
{
  GString *kinds = g_string_new (NULL);

  for (GstMessage *message; (message = gst_bus_pop_filtered (self->bus, GST_MESSAGE_ELEMENT));
       gst_message_unref (message)) {
    if (gst_message_has_name (message, "faceident"))
      g_string_append_printf (kinds, "%s%s", kinds->len ? " " : "",
          gst_structure_get_string (gst_message_get_structure (message), "event"));
  }
  return g_string_free (kinds, FALSE);
}

void
rig_assert_message (GstBus *bus, GstMessageType type, const gchar *words)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, type);
  g_autoptr (GError) error = NULL;

  fail_unless (message != NULL, "no message says \"%s\"", words);
  (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning) (
      message, &error, NULL);
  fail_unless (strstr (error->message, words), "\"%s\" is not in: %s", words, error->message);
}

GSocket *
rig_absent_broker (gchar **uri)
{
  GSocket *socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) any = g_inet_socket_address_new_from_string ("127.0.0.1", 0);

  fail_unless (g_socket_bind (socket, any, FALSE, NULL));

  g_autoptr (GSocketAddress) bound = g_socket_get_local_address (socket, NULL);
  *uri = g_strdup_printf (
      "mqtt://127.0.0.1:%u", g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));
  return socket;
}

const GstStructure *
rig_meta (GstBuffer *buffer)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstFaceIdentMeta");

  fail_unless (meta != NULL);
  return gst_custom_meta_get_structure (meta);
}

gboolean
rig_flag (GstBuffer *buffer, const gchar *field)
{
  return g_value_get_boolean (gst_structure_get_value (rig_meta (buffer), field));
}

guint
rig_count_faces (GstBuffer *buffer)
{
  return gst_value_array_get_size (gst_structure_get_value (rig_meta (buffer), "faces"));
}

const GstStructure *
rig_face (GstBuffer *buffer, guint index)
{
  fail_unless (index < rig_count_faces (buffer), "there is no face %u", index);
  return gst_value_get_structure (
      gst_value_array_get_value (gst_structure_get_value (rig_meta (buffer), "faces"), index));
}

const gchar *
rig_name (GstBuffer *buffer, guint index)
{
  return gst_structure_get_string (rig_face (buffer, index), "name");
}

FiBox
rig_box (GstBuffer *buffer, guint index)
{
  const GstStructure *face = rig_face (buffer, index);
  FiBox box;

  fail_unless (
      gst_structure_get_int (face, "x", &box.x) && gst_structure_get_int (face, "y", &box.y));
  fail_unless (
      gst_structure_get_int (face, "w", &box.w) && gst_structure_get_int (face, "h", &box.h));
  return box;
}

void
rig_assert_grace (GstBuffer *buffer, FiBox box)
{
  fail_unless_equals_int (rig_count_faces (buffer), 1);
  fail_unless_equals_string (rig_name (buffer, 0), RIG_NAME);

  FiBox found = rig_box (buffer, 0);
  gint across = MIN (found.x + found.w, box.x + box.w) - MAX (found.x, box.x);
  gint down = MIN (found.y + found.h, box.y + box.h) - MAX (found.y, box.y);
  gdouble shared = MAX (across, 0) * MAX (down, 0);

  fail_unless (shared / (found.w * found.h + box.w * box.h - shared) >= MIN_OVERLAP,
      "found %dx%d+%d+%d, wanted %dx%d+%d+%d", found.w, found.h, found.x, found.y, box.w, box.h,
      box.x, box.y);
}
