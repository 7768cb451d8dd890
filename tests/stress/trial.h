/* What the long-running suites share. */
#pragma once

#include "rig.h"

G_BEGIN_DECLS

/* The number in the environment's @variable, or else @brief, which suits the ordinary tests. */
guint trial_length (const gchar *variable, guint brief);

/* Adds a case to @suite, which is taken to hang after four minutes and @seconds more. */
TCase *trial_add_case (Suite *suite, gdouble seconds);

/* A 96 x 96 scene that @person's head fills. */
GdkPixbuf *trial_scene_new (RigPerson person);
/* A view of the pixels of @scene. */
FiImage trial_image (GdkPixbuf *scene);

/* Enrols the face in @scene in the gallery file at @path, which is made if need be. */
void trial_enroll (const gchar *path, const gchar *name, GdkPixbuf *scene);
void trial_remove (const gchar *path, const gchar *name);

G_END_DECLS
