#include "visits/enroll-group.h"

#include "history/enroll.h"
#include "history/query.h"
#include "visits/reading.h"

const gchar *
enroll_group_find_fault (
    const gchar *history, const gchar *group, const FiEnrollParams *params, guint n_paths)
{
  if (!history && !group)
    return n_paths > 0 ? NULL : "an argument is missing: give photos or a video, or --history";
  if (!history || !group || !params->name)
    return "--history, --group and --name go together";
  if (n_paths > 0 || params->face || params->aligned)
    return "--history does not go with photos or videos, nor with --face or --aligned";
  return NULL;
}

gboolean
enroll_group (const gchar *gallery, const gchar *history, const gchar *group,
    const FiEnrollParams *params, GError **error)
{
  HistoryOptions options = HISTORY_OPTIONS_INIT;

  options.group = (gchar *) group;

  g_autoptr (FiVisitQuery) query = history_make_query (&options, error);
  g_autoptr (FiHistory) source =
      query ? history_open (history, FI_OPEN_READ, &options, error) : NULL;
  g_autoptr (FiGroup) found = source ? fi_history_get_group (source, query->group, error) : NULL;
  g_autoptr (FiGallery) target =
      found ? fi_gallery_open (gallery, FI_OPEN_CREATE, NULL, error) : NULL;
  g_autoptr (GPtrArray) photos =
      target ? fi_history_enroll_with (source, query, target, params, error) : NULL;

  return photos != NULL;
}
