/* What the subcommands that read a history share: their options, and opening it with a gallery. */
#pragma once

#include "cli/cli.h"

G_BEGIN_DECLS

typedef struct {
  gchar *gallery;
  gdouble false_alarm_rate;
  gchar *name, *group, *like, *source, *since, *until;
} HistoryOptions;

#define HISTORY_OPTIONS_INIT \
  { \
    .false_alarm_rate = FI_DEFAULT_FALSE_ALARM_RATE \
  }
void history_options_clear (HistoryOptions *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HistoryOptions, history_options_clear)

/* Entries for an array of GOptionEntry. */
/* clang-format off */
#define HISTORY_GALLERY_ENTRIES(options) \
  { "gallery", 0, 0, G_OPTION_ARG_FILENAME, &(options).gallery, "The people to name", "GALLERY" }, \
  { "false-alarm-rate", 0, 0, G_OPTION_ARG_DOUBLE, &(options).false_alarm_rate, \
    "The share of strangers who may be given a name " \
    "(default " G_STRINGIFY (FI_DEFAULT_FALSE_ALARM_RATE) ")", "RATE" }

#define HISTORY_QUERY_ENTRIES(options) \
  { "name", 0, 0, G_OPTION_ARG_FILENAME, &(options).name, \
    "Only the visits of this person in the gallery", "NAME" }, \
  { "group", 0, 0, G_OPTION_ARG_STRING, &(options).group, "Only those of this group", "N" }, \
  { "source", 0, 0, G_OPTION_ARG_FILENAME, &(options).source, \
    "Only those from this file or camera", "SOURCE" }, \
  { "since", 0, 0, G_OPTION_ARG_STRING, &(options).since, \
    "Only those from this ISO 8601 date or time on", "T" }, \
  { "until", 0, 0, G_OPTION_ARG_STRING, &(options).until, "Only those before it", "T" }
/* clang-format on */

/* Fails with FI_ERROR_PARAMS. */
FiVisitQuery *history_make_query (const HistoryOptions *options, GError **error);

/* Opens the history at @location and the gallery, if there is one, and brings the former up to
 * date. */
FiHistory *history_open (
    const gchar *location, FiOpenMode mode, const HistoryOptions *options, GError **error);

/* Shows, as an FiProgress, how far the computing of a history's templates has come. */
void history_show_updating (guint done, guint total, gpointer unused);

/* A visit's name; or else its group, or what little is known: "Group 4", "(uncertain)". */
gchar *history_label_visit (const FiVisit *visit);

/* As 2026-05-31 18:30:00, in local time. */
gchar *history_format_date (gint64 time_us);

G_END_DECLS
