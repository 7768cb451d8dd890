#include "gallery.h"

GST_DEBUG_CATEGORY_EXTERN (gst_face_ident_debug);
#define GST_CAT_DEFAULT gst_face_ident_debug

/* Progress is posted in these steps, when templates take more than a moment to compute. */
#define PERCENT_STEP 5
#define LEAST_PHOTOS_SHOWN 50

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
  else if (g_error_matches (warning, FI_ERROR, FI_ERROR_DOUBTFUL))
    GST_ELEMENT_WARNING (element, RESOURCE, SETTINGS, ("%s", warning->message), (NULL));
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

typedef struct {
  GstElement *element;
  guint percent; /* As last posted; 0 before the first. */
} Progress;

static void
post_progress (const Progress *progress, GstProgressType type)
{
  g_autofree gchar *text = g_strdup_printf ("Preparing the gallery: %u%%", progress->percent);
  GstMessage *message =
      gst_message_new_progress (GST_OBJECT (progress->element), type, "gallery", text);

  gst_structure_set (
      gst_message_writable_structure (message), "percent", G_TYPE_INT, progress->percent, NULL);
  gst_element_post_message (progress->element, message);
}

static void
note_progress (guint done, guint total, gpointer data)
{
  Progress *progress = data;
  guint before = progress->percent,
        percent = (guint64) done * 100 / total / PERCENT_STEP * PERCENT_STEP;

  if (total < LEAST_PHOTOS_SHOWN || percent <= before)
    return;
  progress->percent = percent;
  post_progress (progress, before == 0 ? GST_PROGRESS_TYPE_START : GST_PROGRESS_TYPE_CONTINUE);
}

static gboolean
wait_for (FiRoster *roster, GstElement *element, GCancellable *cancellable, GError **error)
{
  Progress progress = { element, 0 };
  gboolean loaded =
      fi_roster_wait_with_progress (roster, cancellable, note_progress, &progress, error);

  if (progress.percent > 0) {
    progress.percent = loaded ? 100 : progress.percent;
    post_progress (&progress, loaded ? GST_PROGRESS_TYPE_COMPLETE : GST_PROGRESS_TYPE_CANCELED);
  }
  return loaded;
}

gboolean
gst_fi_gallery_update (GstFiGallery *self, FiAnalyzer *analyzer, GstElement *element,
    GCancellable *cancellable, GError **error)
{
  if (self->has_next && (!self->running || !self->next || fi_roster_is_ready (self->next))) {
    g_autoptr (GError) failure = NULL;

    if (self->next &&
        !wait_for (self->next, element, self->running ? NULL : cancellable, &failure)) {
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

    g_autofree gchar *name = self->path ? fi_location_describe (self->path) : NULL;
    GST_INFO_OBJECT (element, "the gallery is now %s", GST_STR_NULL (name));
  }
  self->running = TRUE;
  post_warnings (element, self->current);
  return TRUE;
}
