/* The command's own JSON Lines, beside those that the library writes. */
#pragma once

#include <json-glib/json-glib.h>

#include "faceident.h"

G_BEGIN_DECLS

/* @text may be in any encoding, or NULL for null. */
void cli_json_set_text (JsonObject *object, const gchar *key, const gchar *text);

/* 0 is null. */
void cli_json_set_id (JsonObject *object, const gchar *key, gint64 id);

/* Sets "file", "id", "name" and "photo". */
void cli_json_set_entry (JsonObject *object, const FiEntry *entry);

const gchar *cli_finding_name (FiFindingKind kind);
JsonObject *cli_json_describe_finding (const FiFinding *finding);

/* Returns @object as one line, without its newline. */
gchar *cli_json_format (JsonObject *object);

/* Prints @object as one line on standard output. */
void cli_json_print (JsonObject *object);

G_END_DECLS
