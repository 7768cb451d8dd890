#include "boxed/define.h"
#include "faceident/boxed.h"
#include "gallery/entry.h"

static void
own_finding (FiFinding *self)
{
  self->entry = self->entry ? fi_entry_copy (self->entry) : NULL;
  self->other = self->other ? fi_entry_copy (self->other) : NULL;
  self->message = g_strdup (self->message);
}

static void
clear_finding (const FiFinding *self)
{
  fi_entry_free ((FiEntry *) self->entry);
  fi_entry_free ((FiEntry *) self->other);
  g_free ((gchar *) self->message);
}

static void
own_enroll_params (FiEnrollParams *self)
{
  self->name = g_strdup (self->name);
}

static void
clear_enroll_params (const FiEnrollParams *self)
{
  g_free ((gchar *) self->name);
}

FI_DEFINE_OWNING_TYPE (static, FiFinding, finding)
FI_DEFINE_OWNING_TYPE (static, FiEnrollParams, enroll_params)
G_DEFINE_BOXED_TYPE (FiEntry, fi_entry, fi_entry_copy, fi_entry_free)
G_DEFINE_BOXED_TYPE (FiGallery, fi_gallery, g_atomic_rc_box_acquire, fi_gallery_free)
G_DEFINE_BOXED_TYPE (FiAudition, fi_audition, g_atomic_rc_box_acquire, fi_audition_free)
G_DEFINE_BOXED_TYPE (FiRoster, fi_roster, fi_roster_ref, fi_roster_unref)

FiEnrollParams *
fi_enroll_params_new (const gchar *name)
{
  return fi_enroll_params_copy (&(FiEnrollParams){ .name = name });
}

GPtrArray *
fi_gallery_enroll_paths (
    FiGallery *self, const gchar *const *paths, const FiEnrollParams *params, GError **error)
{
  g_autoptr (GPtrArray) entries =
      fi_find_photos (paths, params->name ? FI_FIND_UNNAMED : FI_FIND_NAMED);

  return fi_gallery_enroll_files (self, entries, params, error) ? g_steal_pointer (&entries) : NULL;
}

typedef struct {
  GPtrArray *findings;
  FiProgress progress;
  gpointer data;
} Check;

static void
keep_finding (const FiFinding *finding, gpointer data)
{
  g_ptr_array_add (((Check *) data)->findings, fi_finding_copy (finding));
}

static void
pass_progress_on (guint done, guint total, gpointer data)
{
  const Check *check = data;

  check->progress (done, total, check->data);
}

GPtrArray *
fi_gallery_list_findings (FiGallery *self, const gchar *matcher, gdouble false_alarm_rate,
    FiProgress progress, gpointer data, GError **error)
{
  g_autoptr (GPtrArray) findings =
      g_ptr_array_new_with_free_func ((GDestroyNotify) fi_finding_free);
  FiCheckParams params = {
    .matcher = matcher,
    .false_alarm_rate = false_alarm_rate,
    .report = keep_finding,
    .progress = progress ? pass_progress_on : NULL,
    .data = &(Check){ findings, progress, data },
  };

  return fi_gallery_check (self, &params, error) ? g_steal_pointer (&findings) : NULL;
}
