#include "study/samples.h"

#include "face/subject.h"
#include "gallery/store.h"
#include "study/occluder.h"

#define MIN_PHOTOS_WHEN_CROWDED 4

typedef struct {
  FiSamples *samples;
  FiEngine *engine;
  const FiSampleSource *source;
  const FiListener *listener;
  GPtrArray *chosen; /* Of FiEntry. */
} Load;

static gint
by_most_photos (gconstpointer a, gconstpointer b)
{
  return (gint) (*(GPtrArray *const *) b)->len - (gint) (*(GPtrArray *const *) a)->len;
}

/* An array of entries for each person. */
static GPtrArray *
group_by_name (const GPtrArray *listing, const FiListener *listener)
{
  GPtrArray *people = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < listing->len; i++) {
    FiEntry *entry = listing->pdata[i];

    if (entry->error) {
      listener->refuse (entry->file, entry->error, listener->data);
      continue;
    }
    if (!g_hash_table_contains (by_name, entry->name)) {
      g_ptr_array_add (people, g_ptr_array_new ());
      g_hash_table_insert (by_name, entry->name, people->pdata[people->len - 1]);
    }
    g_ptr_array_add (g_hash_table_lookup (by_name, entry->name), entry);
  }
  g_ptr_array_sort (people, by_most_photos);
  return people;
}

static GPtrArray *
choose (const GPtrArray *listing, const FiListener *listener)
{
  g_autoptr (GPtrArray) people = group_by_name (listing, listener);
  GPtrArray *chosen = g_ptr_array_new ();
  guint most = listing->len <= FI_MAX_SAMPLES
      ? FI_MAX_SAMPLES
      : MAX (FI_MAX_SAMPLES / MAX (people->len, 1), MIN_PHOTOS_WHEN_CROWDED);

  for (guint person = 0; person < people->len; person++) {
    const GPtrArray *photos = people->pdata[person];

    for (guint i = 0; i < MIN (photos->len, most) && chosen->len < FI_MAX_SAMPLES; i++)
      g_ptr_array_add (chosen, photos->pdata[i]);
  }
  return chosen;
}

/* Returns the face bare and covered. */
static gpointer
crop_photo (guint job, guint thread, gpointer data, GError **error)
{
  const Load *load = data;
  const FiEntry *entry = load->chosen->pdata[job];
  g_autoptr (FiPortrait) portrait = load->source->gallery
      ? fi_gallery_read_portrait (load->source->gallery, load->engine, entry, error)
      : fi_subject_load (load->engine, entry->file, 0, load->source->aligned, error);

  if (!portrait)
    return NULL;

  FiDsfFace *faces = g_new (FiDsfFace, 2);
  FiOccluder occluder = { FI_OCCLUSION_SUNGLASSES + job % FI_OCCLUSION_MASK, .seed = job };
  fi_dsf_crop (portrait, &faces[0]);
  fi_occluder_draw (&occluder, portrait, NULL, portrait->picture);
  fi_dsf_crop (portrait, &faces[1]);
  return faces;
}

static gboolean
add_face (guint job, gpointer result, const GError *error, gpointer data)
{
  const Load *load = data;
  const FiEntry *entry = load->chosen->pdata[job];
  const FiDsfFace *faces = result;
  FiSamples *self = load->samples;
  guint n = self->n_faces;

  load->listener->progress ("Reading training photos", job + 1, load->chosen->len);
  if (!faces) {
    load->listener->refuse (entry->file, error, load->listener->data);
    return TRUE;
  }
  self->faces[n] = faces[0];
  self->covered[n] = faces[1];
  self->entries[n] = entry;
  self->people[n] =
      n == 0 ? 0 : self->people[n - 1] + !g_str_equal (entry->name, self->entries[n - 1]->name);
  self->n_faces++;
  return TRUE;
}

FiSamples *
fi_samples_load (
    FiEngine *engine, const FiSampleSource *source, const FiListener *listener, GError **error)
{
  GPtrArray *listing = source->gallery
      ? fi_gallery_list (source->gallery, error)
      : fi_find_photos ((const gchar *[]){ source->path, NULL }, FI_FIND_NAMED);

  if (!listing)
    return NULL;

  g_autoptr (GPtrArray) chosen = choose (listing, listener);
  FiSamples *self = g_new (FiSamples, 1);
  *self = (FiSamples){
    .faces = g_new (FiDsfFace, chosen->len),
    .covered = g_new (FiDsfFace, chosen->len),
    .people = g_new (guint32, chosen->len),
    .entries = g_new (const FiEntry *, chosen->len),
    .listing = listing,
  };
  fi_jobs_run (&(FiJobs){ .n_jobs = chosen->len,
      .work = crop_photo,
      .deliver = add_face,
      .free_result = g_free,
      .data = &(Load){ self, engine, source, listener, chosen } });
  return self;
}

void
fi_samples_free (FiSamples *self)
{
  g_free (self->faces);
  g_free (self->covered);
  g_free (self->people);
  g_free (self->entries);
  g_clear_pointer (&self->listing, g_ptr_array_unref);
  g_free (self);
}

guint
fi_samples_count_people (const FiSamples *self)
{
  return self->n_faces > 0 ? self->people[self->n_faces - 1] + 1 : 0;
}

gboolean
fi_samples_check (const FiSamples *self, GError **error)
{
  const guint32 *people = self->people;
  guint n_with_two = 0;

  for (guint i = 1; i < self->n_faces; i++)
    n_with_two += people[i] == people[i - 1] && (i == 1 || people[i] != people[i - 2]);
  if (n_with_two < FI_MIN_TRAINING_PEOPLE)
    g_set_error (error, FI_ERROR, FI_ERROR_UNTRAINED,
        "too few photos to train on: it takes %d people with two or more each, and there are %u",
        FI_MIN_TRAINING_PEOPLE, n_with_two);
  return n_with_two >= FI_MIN_TRAINING_PEOPLE;
}
