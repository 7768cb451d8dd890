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
  if (self->warnings)
    g_ptr_array_ref (self->warnings);
}

static void
clear_enroll_params (const FiEnrollParams *self)
{
  g_free ((gchar *) self->name);
  if (self->warnings)
    g_ptr_array_unref (self->warnings);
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

static GPtrArray *
findings_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) fi_finding_free);
}

static void
add_finding (const FiFinding *finding, gpointer findings)
{
  g_ptr_array_add (findings, fi_finding_copy (finding));
}

void
fi_enroll_params_keep_warnings (FiEnrollParams *self)
{
  if (!self->warnings)
    self->warnings = findings_new ();
  self->warn = add_finding;
  self->data = self->warnings;
}

GPtrArray *
fi_enroll_params_take_warnings (FiEnrollParams *self)
{
  GPtrArray *taken = findings_new ();
  gsize n = 0;
  g_autofree gpointer *findings = self->warnings ? g_ptr_array_steal (self->warnings, &n) : NULL;

  for (gsize i = 0; i < n; i++)
    g_ptr_array_add (taken, findings[i]);
  return taken;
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
  add_finding (finding, ((Check *) data)->findings);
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
  g_autoptr (GPtrArray) findings = findings_new ();
  FiCheckParams params = {
    .matcher = matcher,
    .false_alarm_rate = false_alarm_rate,
    .report = keep_finding,
    .progress = progress ? pass_progress_on : NULL,
    .data = &(Check){ findings, progress, data },
  };

  return fi_gallery_check (self, &params, error) ? g_steal_pointer (&findings) : NULL;
}
