/* Who is enrolled, and with which photos, in each draw of an evaluation. The draws rest on names
 * alone, never on what was seen in a photo, so that they are fair to any other system. */
#pragma once

#include "faceident/batch.h"
#include "study/listener.h"

G_BEGIN_DECLS

typedef enum {
  FI_ROLE_GALLERY = 1 << 0,
  FI_ROLE_FILL = 1 << 1,
  FI_ROLE_PROBE = 1 << 2,
  FI_ROLE_STRANGER = 1 << 3,
} FiRole;

/* Folders of named photos. One name is one person, and one file one photo, in all of them. */
typedef struct {
  const gchar *gallery, *probes;
  const gchar *strangers, *fill; /* Either may be NULL. */
  guint n_enrolled;              /* People from @gallery; 0 for all. */
  guint fill_to;                 /* People in all, with those from @fill. */
  guint n_photos; /* At most, for each. 0 for all, or for one if that would leave no probe. */
  gboolean first_photos; /* A person's first by file name, rather than any. */
  guint n_draws;
  guint32 seed;
} FiProtocolParams;

typedef struct {
  gchar *file;
  guint person;
  FiRole roles;
  guint32 seed; /* For its occluder. It does not depend on the other photos. */
} FiProtocolPhoto;

typedef struct {
  GArray *photos;         /* Of FiProtocolPhoto. */
  GPtrArray *names;       /* Of each person. */
  GPtrArray *draws;       /* Each a GArray of the enrolled photos' indices, a person's together. */
  guint n_enrolled;       /* People in each draw. */
  gboolean shares_photos; /* Some photo is both in the gallery and a probe. */
} FiProtocol;

/* Fails with FI_ERROR_NOT_FOUND if a folder has no photos, or too few people. */
FiProtocol *fi_protocol_new (
    const FiProtocolParams *params, const FiListener *listener, GError **error);
void fi_protocol_free (FiProtocol *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiProtocol, fi_protocol_free)

static inline const FiProtocolPhoto *
fi_protocol_photo (const FiProtocol *self, guint index)
{
  return &g_array_index (self->photos, FiProtocolPhoto, index);
}

static inline const gchar *
fi_protocol_name (const FiProtocol *self, guint photo)
{
  return self->names->pdata[fi_protocol_photo (self, photo)->person];
}

G_END_DECLS
