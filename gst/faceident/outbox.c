#include "outbox.h"

typedef struct {
  gint64 stale_us; /* On the monotonic clock. */
  gchar text[];
} Item;

static void
drop_oldest (GstFiOutbox *self)
{
  g_free (g_queue_pop_head (&self->waiting));
  self->n_dropped++;
}

void
gst_fi_outbox_add (GstFiOutbox *self, const gchar *text)
{
  gsize size = strlen (text) + 1;
  Item *item = g_malloc (sizeof *item + size);

  item->stale_us = g_get_monotonic_time () + self->max_age_us;
  memcpy (item->text, text, size);
  g_queue_push_tail (&self->waiting, item);
  while (self->waiting.length > GST_FI_OUTBOX_CAPACITY)
    drop_oldest (self);
}

void
gst_fi_outbox_expire (GstFiOutbox *self)
{
  gint64 now = g_get_monotonic_time ();
  const Item *oldest;

  while ((oldest = g_queue_peek_head (&self->waiting)) && oldest->stale_us < now)
    drop_oldest (self);
}

const gchar *
gst_fi_outbox_take (GstFiOutbox *self)
{
  gst_fi_outbox_expire (self);
  if (self->taken || self->waiting.length == 0)
    return NULL;

  self->taken = g_queue_pop_head (&self->waiting);
  return ((Item *) self->taken)->text;
}

void
gst_fi_outbox_settle (GstFiOutbox *self, gboolean published)
{
  if (self->taken && published) {
    g_clear_pointer (&self->taken, g_free);
    self->n_published++;
  } else if (self->taken) {
    g_queue_push_head (&self->waiting, g_steal_pointer (&self->taken));
  }
}

gboolean
gst_fi_outbox_is_empty (const GstFiOutbox *self)
{
  return !self->taken && self->waiting.length == 0;
}

void
gst_fi_outbox_clear (GstFiOutbox *self)
{
  g_clear_pointer (&self->taken, g_free);
  g_queue_clear_full (&self->waiting, g_free);
}
