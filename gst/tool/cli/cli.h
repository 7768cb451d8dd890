/* What the subcommands share: their options, their messages and their exit status. */
#pragma once

#include "faceident.h"

G_BEGIN_DECLS

typedef enum {
  CLI_DONE,
  CLI_FAILED, /* Something failed or some input was refused; the rest is still done. */
  CLI_USAGE,
} CliStatus;

/* The options of every subcommand that matches faces. */
typedef struct {
  gchar *matcher; /* NULL for the default. */
  gdouble false_alarm_rate;
  gint min_face_size;
} CliMatching;

#define CLI_MATCHING_INIT \
  { \
    .false_alarm_rate = FI_DEFAULT_FALSE_ALARM_RATE, .min_face_size = FI_DEFAULT_MIN_FACE_SIZE \
  }
void cli_matching_clear (CliMatching *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliMatching, cli_matching_clear)

typedef struct {
  const gchar *arguments; /* As the usage line shows them: "GALLERY PATH...". */
  guint min_arguments, max_arguments;
  const gchar *summary;
  const gchar *examples;       /* Shown under the options; may be NULL. */
  const GOptionEntry *options; /* May be NULL. */
  CliMatching *matching;       /* Where its options go; NULL if it does not match faces. */
  gboolean *json;              /* Where --json goes; NULL if it prints no results. */
  gboolean uses_models;        /* It takes --model-dir, as every subcommand that matches does. */
} CliSyntax;

/* Parses a subcommand's @words, and returns those that are not options. On wrong usage, says so and
 * returns NULL. --help prints and exits. */
GStrv cli_parse (gchar **words, const CliSyntax *syntax);

/* Shows, as an FiProgress, how far the computing of a gallery's templates has come. */
void cli_show_loading (guint done, guint total, gpointer unused);

/* Says what is wrong with a value of --min-face-size, or returns NULL. */
const gchar *cli_find_size_fault (gint min_face_size);

/* Whether both paths lead to one file. Either may be NULL. */
gboolean cli_is_same_file (const gchar *a, const gchar *b);

/* Whether writing at @path would replace a file whose name ends in none of @endings, which are in
 * lower case and end with NULL. That is more likely a slip than a wish. */
gboolean cli_would_replace_other_kind (const gchar *path, const gchar *const *endings);

/* Prints a line on standard error. Control characters in it are shown, not obeyed. */
void cli_message (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Prints @error, and returns CLI_USAGE for FI_ERROR_PARAMS or else CLI_FAILED. */
CliStatus cli_fail (const GError *error);

/* Says why @file was passed over: on standard error and, with @json, in a line of the results. */
void cli_refuse (const gchar *file, const GError *error, gboolean json);

/* Returns a copy of @text, in any encoding, that is safe to show on a terminal. */
gchar *cli_printable (const gchar *text);

G_END_DECLS
