/* The handlers. routes.c gives each its path and its lane, and openapi.yaml says what it does. */
#pragma once

#include "serve/request.h"

G_BEGIN_DECLS

#define SERVE_HANDLER(name) gboolean name (ServeRequest *request, GError **error)

/* api/page.c */
SERVE_HANDLER (serve_get_status);
SERVE_HANDLER (serve_get_events);
SERVE_HANDLER (serve_get_openapi);
SERVE_HANDLER (serve_get_page_file);
gboolean serve_reply_with_resource (ServeRequest *request, const gchar *name, GError **error);

/* api/visits.c */
SERVE_HANDLER (serve_list_visits);
SERVE_HANDLER (serve_get_visit);
SERVE_HANDLER (serve_forget_visit);
SERVE_HANDLER (serve_get_visit_portrait);
SERVE_HANDLER (serve_get_video);
SERVE_HANDLER (serve_list_sources);
JsonObject *serve_describe_visit (const FiVisit *visit);
/* Returns NULL, with 404, if the service keeps none. */
FiHistory *serve_need_history (const ServeRequest *request, GError **error);
/* Erases the visits of @query, and replies with their number. */
gboolean serve_forget (ServeRequest *request, const FiVisitQuery *query, GError **error);

/* api/groups.c */
SERVE_HANDLER (serve_list_groups);
SERVE_HANDLER (serve_get_group);
SERVE_HANDLER (serve_forget_group);
/* The group that the path names. */
FiGroup *serve_need_group (const ServeRequest *request, GError **error);

/* api/corrections.c */
SERVE_HANDLER (serve_name_visit);
SERVE_HANDLER (serve_reject_visit);
SERVE_HANDLER (serve_name_group);
SERVE_HANDLER (serve_merge_groups);
SERVE_HANDLER (serve_split_group);
SERVE_HANDLER (serve_ignore_group);
SERVE_HANDLER (serve_unignore_group);
SERVE_HANDLER (serve_undo);

/* api/people.c */
SERVE_HANDLER (serve_list_people);
SERVE_HANDLER (serve_list_last_seen);
SERVE_HANDLER (serve_rename_person);
SERVE_HANDLER (serve_merge_people);
SERVE_HANDLER (serve_erase_person);

/* api/photos.c */
SERVE_HANDLER (serve_find_faces);
SERVE_HANDLER (serve_add_photo);
SERVE_HANDLER (serve_get_photo_portrait);
SERVE_HANDLER (serve_drop_photo);
SERVE_HANDLER (serve_list_findings);
/* A folder's photos have no ids of their own, so the API makes them some. */
gint64 serve_identify_photo (const FiEntry *entry);
/* Returns NULL, with 404, if @people has no photo with that id. */
const FiEntry *serve_find_photo (const FiSnapshot *people, gint64 id, GError **error);

/* api/cameras.c */
SERVE_HANDLER (serve_list_cameras);
SERVE_HANDLER (serve_get_frame);
SERVE_HANDLER (serve_get_frame_jpeg);
SERVE_HANDLER (serve_set_zones);

G_END_DECLS
