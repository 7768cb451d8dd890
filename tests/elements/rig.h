/* What the elements' suites share: scenes with faces in them, and a harness with a bus. */
#pragma once

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#include "support/support.h"

G_BEGIN_DECLS

#define RIG_NAME "Grace"
#define RIG_FRAME_TIME (40 * GST_MSECOND)

/* Registers the plugin, and returns a new suite. */
Suite *rig_suite_new (const gchar *name);

typedef enum {
  RIG_GRACE, /* In the rig's gallery. */
  RIG_STRANGER,
} RigPerson;

/* A plain wall. */
GdkPixbuf *rig_scene_new (gint width, gint height);
/* Puts @person's head in @scene, with the face in the square @box, which may cross the edge. */
void rig_scene_add (GdkPixbuf *scene, RigPerson person, FiBox box);

/* 320 x 240, with Grace at RIG_GRACE_BOX; and the same with a stranger beside her. */
#define RIG_GRACE_BOX ((FiBox){ 40, 90, 80, 80 })
#define RIG_STRANGER_BOX ((FiBox){ 205, 90, 70, 70 })
GdkPixbuf *rig_scene_of_one (void);
GdkPixbuf *rig_scene_of_two (void);

GstVideoInfo rig_info (GstVideoFormat format, gint width, gint height);

/* @scene, stretched to fill a frame that is laid out as @info says. */
GstBuffer *rig_render (GdkPixbuf *scene, const GstVideoInfo *info);
/* The reverse. */
GdkPixbuf *rig_look (GstBuffer *buffer, const GstVideoInfo *info);

typedef struct {
  GstHarness *harness;
  GstBus *bus;
  FiScratch *folder; /* Holds the gallery, people/. */
  GstVideoInfo info; /* As last set. */
  GstClockTime time; /* Of the next frame. */
} Rig;

/* Plays @description, in which @ stands for the rig's folder. Its source is not live. */
Rig *rig_new (const gchar *description);
void rig_free (Rig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

gchar *rig_path (Rig *self, const gchar *relative);
/* Sets a property, from text in which @ stands for the rig's folder. */
void rig_set (Rig *self, const gchar *factory, const gchar *property, const gchar *value);

void rig_set_info (Rig *self, GstVideoInfo info);
void rig_set_orientation (Rig *self, const gchar *tag);

/* Stamps and pushes @buffer, which it takes. */
GstFlowReturn rig_push (Rig *self, GstBuffer *buffer);
/* Pushes @n copies of @buffer, and returns the last that comes out. */
GstBuffer *rig_repeat (Rig *self, GstBuffer *buffer, guint n);
/* Likewise for a scene; as I420 at its own size, unless an info has been set. */
GstBuffer *rig_show (Rig *self, GdkPixbuf *scene, guint n);

/* Takes the events from the bus, and returns their kinds: "appeared identified". */
gchar *rig_pop_events (Rig *self);
#define rig_assert_events(rig, expected) \
  G_STMT_START \
  { \
    g_autofree gchar *heard = rig_pop_events (rig); \
    fail_unless_equals_string (heard, expected); \
  } \
  G_STMT_END

/* Fails the test unless @bus has an error or a warning, as @type says, that mentions @words. */
void rig_assert_message (GstBus *bus, GstMessageType type, const gchar *words);

/* Reserves a port on which nothing listens, and sets @uri to a broker there. */
GSocket *rig_absent_broker (gchar **uri);

/* The metadata, read as an application would. */
const GstStructure *rig_meta (GstBuffer *buffer);
gboolean rig_flag (GstBuffer *buffer, const gchar *field);
guint rig_count_faces (GstBuffer *buffer);
const GstStructure *rig_face (GstBuffer *buffer, guint index);
const gchar *rig_name (GstBuffer *buffer, guint index);
FiBox rig_box (GstBuffer *buffer, guint index);

/* Fails the test unless @buffer has one face: Grace, at about @box. */
void rig_assert_grace (GstBuffer *buffer, FiBox box);

G_END_DECLS
