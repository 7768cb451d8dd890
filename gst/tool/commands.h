/* The subcommands. Each takes its own words, with its name first, and returns the exit status. */
#pragma once

#include "cli/cli.h"

G_BEGIN_DECLS

CliStatus command_enroll (gchar **words);
CliStatus command_list (gchar **words);
CliStatus command_rename (gchar **words);
CliStatus command_merge (gchar **words);
CliStatus command_remove (gchar **words);
CliStatus command_check (gchar **words);
CliStatus command_copy (gchar **words);
CliStatus command_identify (gchar **words);
CliStatus command_scan (gchar **words);
CliStatus command_index (gchar **words);
CliStatus command_visits (gchar **words);
CliStatus command_groups (gchar **words);
CliStatus command_forget (gchar **words);
CliStatus command_serve (gchar **words);
CliStatus command_explain (gchar **words);
CliStatus command_train (gchar **words);
CliStatus command_calibrate (gchar **words);
CliStatus command_evaluate (gchar **words);

G_END_DECLS
