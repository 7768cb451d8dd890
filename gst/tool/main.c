#include <locale.h>
#include <stdio.h>

#include "commands.h"
#include "config.h"

static const struct {
  const gchar *name;
  CliStatus (*run) (gchar **words);
  const gchar *summary;
} commands[] = {
  { "enroll", command_enroll, "Add people to a gallery file, from photos or a video" },
  { "list", command_list, "List a gallery's people and their photos" },
  { "rename", command_rename, "Change a person's name" },
  { "merge", command_merge, "Join two names that are one person" },
  { "remove", command_remove, "Erase a person, or one of their photos" },
  { "check", command_check, "Look for damage, poor photos and mixed-up names" },
  { "copy", command_copy, "Copy a gallery or a history to or from a PostgreSQL server" },
  { "identify", command_identify, "Name the faces in photos" },
  { "scan", command_scan, "List who appears in a video, and write an annotated or redacted copy" },
  { "index", command_index, "Add the visits in videos to a history; needs no gallery" },
  { "visits", command_visits, "List or export a history's visits: who was where, and when" },
  { "groups", command_groups, "List the people in a history, or draw them on one sheet" },
  { "forget", command_forget, "Erase visits from a history" },
#ifdef HAVE_SERVE
  { "serve", command_serve, "Watch cameras, with a page to see who came and to name them" },
#endif
  { "explain", command_explain, "Draw which parts of a face decided its match" },
  { "train", command_train, "Fit the dsf matcher to a gallery" },
  { "calibrate", command_calibrate, "Make a model directory for your own recognition network" },
  { "evaluate", command_evaluate, "Measure accuracy on folders of named photos" },
};

static void
print_usage (FILE *stream)
{
  fputs ("Usage: faceident COMMAND [ARGUMENTS]\n\nPuts names to faces in photos and video.\n\n",
      stream);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-11s%s\n", commands[i].name, commands[i].summary);
  fputs ("\n`faceident COMMAND --help` says more.\n", stream);
}

static CliStatus
dispatch (gchar **words)
{
  if (!words[0]) {
    print_usage (stderr);
    return CLI_USAGE;
  }
  if (g_strv_contains ((const gchar *[]){ "--help", "-h", "help", NULL }, words[0])) {
    print_usage (stdout);
    return CLI_DONE;
  }
  if (g_str_equal (words[0], "--version")) {
    puts ("faceident " VERSION);
    return CLI_DONE;
  }

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    if (g_str_equal (words[0], commands[i].name))
      return commands[i].run (words);
  }
  cli_message ("there is no command \"%s\"; `faceident --help` lists them", words[0]);
  return CLI_USAGE;
}

int
main (int argc, char **argv)
{
  /* Names are UTF-8 whatever the locale, and numbers keep their decimal point. */
  setlocale (LC_CTYPE, "C.UTF-8");

  CliStatus status = dispatch (argv + 1);
  if (fflush (stdout) != 0 || ferror (stdout)) {
    cli_message ("the results could not all be written to standard output");
    return CLI_FAILED;
  }
  return status;
}
