/* A contact sheet: one picture with a face for each group, under its number. */
#pragma once

#include "faceident.h"

G_BEGIN_DECLS

#define SHEET_MAX_GROUPS 1000

/* Draws the first SHEET_MAX_GROUPS of @groups, an array of FiGroup, in a PNG file. */
gboolean sheet_save (
    FiHistory *history, const GPtrArray *groups, const gchar *path, GError **error);

G_END_DECLS
