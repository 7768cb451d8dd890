#include "study/protocol.h"

#include <stdlib.h>

typedef struct {
  FiProtocol *protocol;
  const FiProtocolParams *params;
  GHashTable *people, *files; /* From a name, and a real path, to an index. */
} Survey;

/* Returns the index of @key, which is @next if it is new. Takes @key. */
static guint
intern (GHashTable *table, gchar *key, guint next)
{
  gpointer index;

  if (!g_hash_table_lookup_extended (table, key, NULL, &index))
    index = GUINT_TO_POINTER (next);
  g_hash_table_insert (table, key, index);
  return GPOINTER_TO_UINT (index);
}

static void
add_photo (Survey *survey, const FiEntry *entry, FiRole role)
{
  FiProtocol *self = survey->protocol;
  g_autofree gchar *real = realpath (entry->file, NULL);
  g_autofree gchar *base = g_path_get_basename (entry->file);
  g_autofree gchar *tag = g_strdup_printf ("%u/%s/%s", survey->params->seed, entry->name, base);
  guint index = intern (survey->files,
      g_strconcat (entry->name, "/", real ? real : entry->file, NULL), self->photos->len);

  if (index == self->photos->len) {
    FiProtocolPhoto photo = {
      .file = g_strdup (entry->file),
      .person = intern (survey->people, g_strdup (entry->name), self->names->len),
      .seed = g_str_hash (tag),
    };

    if (photo.person == self->names->len)
      g_ptr_array_add (self->names, g_strdup (entry->name));
    g_array_append_val (self->photos, photo);
  }
  g_array_index (self->photos, FiProtocolPhoto, index).roles |= role;
}

static gboolean
add_folder (
    Survey *survey, const gchar *path, FiRole role, const FiListener *listener, GError **error)
{
  if (!path)
    return TRUE;
  if (!g_file_test (path, G_FILE_TEST_IS_DIR)) {
    g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND, "%s is not a folder of photos", path);
    return FALSE;
  }

  g_autoptr (GPtrArray) entries = fi_find_photos ((const gchar *[]){ path, NULL }, FI_FIND_NAMED);
  guint n_added = 0;
  for (guint i = 0; i < entries->len; i++) {
    const FiEntry *entry = entries->pdata[i];

    if (entry->error)
      listener->refuse (entry->file, entry->error, listener->data);
    else
      add_photo (survey, entry, role);
    n_added += !entry->error;
  }
  if (n_added == 0)
    g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND, "there are no photos in %s", path);
  return n_added > 0;
}

typedef struct {
  GArray *photos; /* Those that may be enrolled. */
  FiRole role;    /* Of those. */
  guint n_shared; /* How many of them are probes too. */
  guint n_probes; /* Besides those. */
} Person;

static void
clear_person (gpointer person)
{
  g_array_unref (((Person *) person)->photos);
}

/* The gallery's photos come first, so nobody who is in it is also used to fill it. */
static GArray *
list_people (const FiProtocol *self)
{
  GArray *people = g_array_new (FALSE, FALSE, sizeof (Person));

  g_array_set_clear_func (people, clear_person);
  for (guint i = 0; i < self->names->len; i++)
    g_array_append_vals (
        people, &(Person){ .photos = g_array_new (FALSE, FALSE, sizeof (guint)) }, 1);
  for (guint i = 0; i < self->photos->len; i++) {
    const FiProtocolPhoto *photo = fi_protocol_photo (self, i);
    Person *person = &g_array_index (people, Person, photo->person);
    gboolean probe = (photo->roles & FI_ROLE_PROBE) != 0;

    if (!person->role)
      person->role = photo->roles & FI_ROLE_GALLERY ? FI_ROLE_GALLERY : photo->roles & FI_ROLE_FILL;
    if (photo->roles & person->role) {
      g_array_append_val (person->photos, i);
      person->n_shared += probe;
    } else {
      person->n_probes += probe;
    }
  }
  return people;
}

static void
shuffle (GRand *rand, GArray *indices)
{
  guint *all = (guint *) indices->data;

  for (guint i = indices->len; i > 1; i--) {
    guint other = g_rand_int_range (rand, 0, i), kept = all[other];

    all[other] = all[i - 1];
    all[i - 1] = kept;
  }
}

/* Those who would still have a probe are drawn first, then the rest, then those who fill up. */
enum {
  POOL_PROBED,
  POOL_UNPROBED,
  POOL_FILL,
  N_POOLS
};

typedef struct {
  GArray *people;
  GArray *pools[N_POOLS];
  guint wanted[N_POOLS];
  guint n_photos;
} Urn;

static void
urn_clear (Urn *self)
{
  g_array_unref (self->people);
  for (gint i = 0; i < N_POOLS; i++)
    g_array_unref (self->pools[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Urn, urn_clear)

static Urn
urn_new (FiProtocol *protocol, guint n_photos)
{
  Urn self = { .people = list_people (protocol) };
  const Person *people = (const Person *) self.people->data;
  guint n_probes = 0;

  for (guint i = 0; i < self.people->len; i++) {
    n_probes += people[i].n_probes;
    protocol->shares_photos |= people[i].n_shared > 0;
  }
  self.n_photos = n_photos > 0 ? n_photos : n_probes > 0 ? G_MAXUINT : 1;
  for (gint i = 0; i < N_POOLS; i++)
    self.pools[i] = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; i < self.people->len; i++) {
    gboolean probed = people[i].n_probes > 0 || people[i].n_shared > self.n_photos;

    if (people[i].role == FI_ROLE_GALLERY)
      g_array_append_val (self.pools[probed ? POOL_PROBED : POOL_UNPROBED], i);
    else if (people[i].role == FI_ROLE_FILL)
      g_array_append_val (self.pools[POOL_FILL], i);
  }
  return self;
}

static gboolean
check_enough (guint found, guint wanted, const gchar *path, GError **error)
{
  if (found < wanted)
    g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND, "%s has %u people to draw from, not %u", path,
        found, wanted);
  return found >= wanted;
}

static gboolean
urn_plan (Urn *self, const FiProtocolParams *params, GError **error)
{
  guint n_probed = self->pools[POOL_PROBED]->len,
        n_all = n_probed + self->pools[POOL_UNPROBED]->len;
  guint n_enrolled = params->n_enrolled > 0 ? params->n_enrolled : n_all;

  self->wanted[POOL_PROBED] = MIN (n_enrolled, n_probed);
  self->wanted[POOL_UNPROBED] = n_enrolled - self->wanted[POOL_PROBED];
  self->wanted[POOL_FILL] = MAX (params->fill_to, n_enrolled) - n_enrolled;
  return check_enough (n_all, n_enrolled, params->gallery, error) &&
      check_enough (self->pools[POOL_FILL]->len, self->wanted[POOL_FILL], params->fill, error);
}

static GArray *
urn_draw (Urn *self, GRand *rand, gboolean first_photos)
{
  GArray *draw = g_array_new (FALSE, FALSE, sizeof (guint));

  for (gint pool = 0; pool < N_POOLS; pool++) {
    shuffle (rand, self->pools[pool]);
    for (guint i = 0; i < self->wanted[pool]; i++) {
      guint person = g_array_index (self->pools[pool], guint, i);
      GArray *photos = g_array_index (self->people, Person, person).photos;

      if (!first_photos)
        shuffle (rand, photos);
      g_array_append_vals (draw, photos->data, MIN (photos->len, self->n_photos));
    }
  }
  return draw;
}

static void
clear_photo (gpointer photo)
{
  g_free (((FiProtocolPhoto *) photo)->file);
}

FiProtocol *
fi_protocol_new (const FiProtocolParams *params, const FiListener *listener, GError **error)
{
  g_autoptr (FiProtocol) self = g_new0 (FiProtocol, 1);
  g_autoptr (GHashTable) people = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Survey survey = { self, params, people, files };

  self->photos = g_array_new (FALSE, FALSE, sizeof (FiProtocolPhoto));
  g_array_set_clear_func (self->photos, clear_photo);
  self->names = g_ptr_array_new_with_free_func (g_free);
  self->draws = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  if (!add_folder (&survey, params->gallery, FI_ROLE_GALLERY, listener, error) ||
      !add_folder (&survey, params->fill, FI_ROLE_FILL, listener, error) ||
      !add_folder (&survey, params->probes, FI_ROLE_PROBE, listener, error) ||
      !add_folder (&survey, params->strangers, FI_ROLE_STRANGER, listener, error))
    return NULL;

  g_auto (Urn) urn = urn_new (self, params->n_photos);
  if (!urn_plan (&urn, params, error))
    return NULL;

  g_autoptr (GRand) rand = g_rand_new_with_seed (params->seed);
  for (gint pool = 0; pool < N_POOLS; pool++)
    self->n_enrolled += urn.wanted[pool];
  for (guint i = 0; i < params->n_draws; i++)
    g_ptr_array_add (self->draws, urn_draw (&urn, rand, params->first_photos));
  return g_steal_pointer (&self);
}

void
fi_protocol_free (FiProtocol *self)
{
  g_array_unref (self->photos);
  g_ptr_array_unref (self->names);
  g_ptr_array_unref (self->draws);
  g_free (self);
}
