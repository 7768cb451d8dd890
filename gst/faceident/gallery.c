#include "gallery.h"

GST_DEBUG_CATEGORY_EXTERN (gst_face_ident_debug);
#define GST_CAT_DEFAULT gst_face_ident_debug

void
gst_fi_gallery_clear (GstFiGallery *self)
{
  g_free (self->path);
  g_free (self->matcher);
  g_clear_pointer (&self->current, fi_roster_unref);
  g_clear_pointer (&self->next, fi_roster_unref);
  *self = (GstFiGallery){ 0 };
}

void
gst_fi_gallery_choose (GstFiGallery *self, const GstFiSettings *settings)
{
  if (g_strcmp0 (self->path, settings->gallery) == 0 &&
      g_strcmp0 (self->matcher, settings->matcher) == 0)
    return;

  g_free (self->path);
  g_free (self->matcher);
  self->path = g_strdup (settings->gallery);
  self->matcher = g_strdup (settings->matcher);

  g_clear_pointer (&self->next, fi_roster_unref);
  if (self->path)
    self->next = fi_roster_new (self->path, self->matcher, settings->model_dir);
  self->has_next = TRUE;
}

static void
post_warning (GstElement *element, const GError *warning)
{
  if (g_error_matches (warning, FI_ERROR, FI_ERROR_NOT_FOUND))
    GST_ELEMENT_WARNING (element, RESOURCE, NOT_FOUND, ("%s", warning->message), (NULL));
  else
    GST_ELEMENT_WARNING (element, RESOURCE, READ, ("%s", warning->message), (NULL));
}

static void
post_warnings (GstElement *element, FiRoster *roster)
{
  GError *warning;

  while (roster && (warning = fi_roster_pop_warning (roster))) {
    post_warning (element, warning);
    g_error_free (warning);
  }
}

gboolean
gst_fi_gallery_update (GstFiGallery *self, FiAnalyzer *analyzer, GstElement *element,
    GCancellable *cancellable, GError **error)
{
  if (self->has_next && (!self->running || !self->next || fi_roster_is_ready (self->next))) {
    g_autoptr (GError) failure = NULL;

    if (self->next && !fi_roster_wait (self->next, self->running ? NULL : cancellable, &failure)) {
      post_warnings (element, self->next);
      if (!self->running) {
        g_propagate_error (error, g_steal_pointer (&failure));
        return FALSE;
      }
      /* A running camera goes on, but not with the people whom it was told to forget. */
      post_warning (element, failure);
    }
    g_clear_pointer (&self->current, fi_roster_unref);
    self->current = g_steal_pointer (&self->next);
    self->has_next = FALSE;
    fi_analyzer_set_roster (analyzer, self->current);
    GST_INFO_OBJECT (element, "the gallery is now %s", GST_STR_NULL (self->path));
  }
  self->running = TRUE;
  post_warnings (element, self->current);
  return TRUE;
}
