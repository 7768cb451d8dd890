/* json-glib quotes the text. The rest is printed here, because it writes 4.2 as 4.2000000000000002
 * and a tree of nodes for each frame costs more than following the faces in it. */
#include "faceident/json.h"

#include <json-glib/json-glib.h>
#include <math.h>

#include "faceident/history.h"

const gchar *
fi_status_name (FiStatus status)
{
  static const gchar *const names[] = {
    [FI_STATUS_UNKNOWN] = "unknown",
    [FI_STATUS_KNOWN] = "known",
    [FI_STATUS_UNCERTAIN] = "uncertain",
  };

  g_return_val_if_fail ((guint) status < G_N_ELEMENTS (names), NULL);
  return names[status];
}

const gchar *
fi_event_type_name (FiEventType type)
{
  static const gchar *const names[] = {
    [FI_EVENT_APPEARED] = "appeared",
    [FI_EVENT_IDENTIFIED] = "identified",
    [FI_EVENT_LEFT] = "left",
    [FI_EVENT_STRANGER] = "stranger",
  };

  g_return_val_if_fail ((guint) type < G_N_ELEMENTS (names), NULL);
  return names[type];
}

/* Starts an array's element, or with a @key an object's member. */
static GString *
next (GString *json, const gchar *key)
{
  gchar last = json->str[json->len - 1];

  if (last != '{' && last != '[')
    g_string_append_c (json, ',');
  if (key)
    g_string_append_printf (json, "\"%s\":", key);
  return json;
}

static void
add_text (GString *json, const gchar *key, const gchar *text)
{
  g_autofree gchar *valid = text ? g_utf8_make_valid (text, -1) : NULL;
  g_autoptr (JsonNode) node =
      valid ? json_node_init_string (json_node_alloc (), valid) : json_node_new (JSON_NODE_NULL);
  g_autoptr (GString) quoted = g_string_new (NULL);
  g_autoptr (JsonGenerator) generator = json_generator_new ();

  json_generator_set_root (generator, node);
  json_generator_to_gstring (generator, quoted);
  /* json-glib 1.6 escapes every control character but this one. */
  g_string_replace (quoted, "\x1f", "\\u001f", 0);
  g_string_append (next (json, key), quoted->str);
}

/* To three decimals; null unless finite. */
static void
add_real (GString *json, const gchar *key, gdouble value)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (digits, sizeof digits, "%.15g", round (value * 1000) / 1000);
  g_string_append (next (json, key), isfinite (value * 1000) ? digits : "null");
}

static void
add_seconds (GString *json, const gchar *key, guint64 time_ns)
{
  add_real (json, key, time_ns == FI_TIME_NONE ? NAN : time_ns / 1e9);
}

/* 0 is null. */
static void
add_id (GString *json, const gchar *key, gint64 id)
{
  if (id != 0)
    g_string_append_printf (next (json, key), "%" G_GINT64_FORMAT, id);
  else
    g_string_append (next (json, key), "null");
}

static void
add_person (GString *json, gint64 id, const gchar *name, gdouble score)
{
  add_id (json, "id", id);
  add_text (json, "name", name);
  add_real (json, "score", score);
}

static void
add_face (GString *json, const gchar *key, const FiFace *face)
{
  g_string_append_printf (next (json, key), "{\"box\":[%d,%d,%d,%d]", face->box.x, face->box.y,
      face->box.w, face->box.h);
  if (face->track != 0)
    g_string_append_printf (next (json, "track"), "%" G_GUINT64_FORMAT, face->track);
  g_string_append_printf (next (json, "status"), "\"%s\"", fi_status_name (face->status));
  add_person (json, face->id, face->name, face->score);
  add_real (json, "visible", face->visible);

  g_string_append_c (next (json, "candidates"), '[');
  for (guint i = 0; i < face->n_candidates; i++) {
    const FiCandidate *candidate = &face->candidates[i];

    g_string_append_c (next (json, NULL), '{');
    add_person (json, candidate->id, candidate->name, candidate->score);
    g_string_append_c (json, '}');
  }
  g_string_append (json, "]}");
}

static void
add_faces (GString *json, const FiResult *result)
{
  g_string_append_c (next (json, "faces"), '[');
  for (guint i = 0; i < result->n_faces; i++)
    add_face (json, NULL, &result->faces[i]);
  g_string_append_c (json, ']');
}

static GString *
begin (const gchar *key, const gchar *text)
{
  GString *json = g_string_new ("{");

  add_text (json, key, text);
  return json;
}

static gchar *
end (GString *json)
{
  return g_string_free (g_string_append_c (json, '}'), FALSE);
}

gchar *
fi_json_photo (const gchar *file, const FiResult *result)
{
  GString *json = begin ("file", file);

  add_faces (json, result);
  return end (json);
}

gchar *
fi_json_photo_error (const gchar *file, const GError *error)
{
  GString *json = begin ("file", file);

  add_text (json, "error", error->message);
  return end (json);
}

gchar *
fi_json_frame (const gchar *source, guint64 pts_ns, gint width, gint height, const FiResult *result)
{
  GString *json = begin ("source", source);

  add_seconds (json, "pts", pts_ns);
  g_string_append_printf (json, ",\"width\":%d,\"height\":%d,\"analysed\":%s", width, height,
      result->analysed ? "true" : "false");
  add_faces (json, result);
  return end (json);
}

gchar *
fi_json_event (const gchar *source, const FiEvent *event, const gchar *captured)
{
  GString *json = begin ("event", fi_event_type_name (event->type));

  add_text (json, "source", source);
  add_text (json, "visit", event->visit);
  add_seconds (json, "pts", event->time_ns);
  add_text (json, "time", captured);
  add_face (json, "face", &event->face);
  return end (json);
}

gchar *
fi_visit_to_json (const FiVisit *self)
{
  g_autofree gchar *time = self->is_live ? fi_format_time (self->time_us) : NULL;
  GString *json = begin ("visit", self->uuid);

  add_text (json, "source", self->source);
  add_seconds (json, "start", self->start_ns);
  add_seconds (json, "end", self->end_ns);
  add_text (json, "time", time);
  add_text (json, "status", fi_status_name (self->status));
  add_text (json, "name", self->name);
  add_real (json, "score", self->score);
  add_id (json, "group", self->group);
  return end (json);
}

gchar *
fi_group_to_json (const FiGroup *self)
{
  GString *json = g_string_new ("{");

  add_id (json, "group", self->number);
  add_text (json, "name", self->name);
  g_string_append_printf (json, ",\"visits\":%u,\"sources\":%u", self->n_visits, self->n_sources);
  return end (json);
}
