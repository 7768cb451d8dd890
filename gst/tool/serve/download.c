#include "serve/download.h"

#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_BYTES (256 << 10)

typedef struct {
  gint fd;
  goffset next, end;
} Download;

static void
free_download (gpointer data, GClosure *closure)
{
  close (((Download *) data)->fd);
  g_free (data);
}

static void
send_chunk (SoupServerMessage *message, Download *self)
{
  gsize wanted = MIN (self->end - self->next, CHUNK_BYTES);

  if (wanted == 0)
    return;

  guchar *chunk = g_malloc (wanted);
  gssize size = pread (self->fd, chunk, wanted, self->next);
  if (size > 0) {
    self->next += size;
    soup_message_body_append_take (soup_server_message_get_response_body (message), chunk, size);
    return;
  }
  /* The file has shrunk. The connection closes short of its length, which tells the client. */
  g_free (chunk);
  self->next = self->end;
  soup_message_body_complete (soup_server_message_get_response_body (message));
}

/* Narrows @self to the one range that @header asks for. Any other header is ignored, as HTTP
 * allows. Returns the status. */
static guint
apply_range (Download *self, const gchar *header)
{
  g_autoptr (GRegex) pattern =
      g_regex_new ("^bytes=(\\d{0,18})-(\\d{0,18})$", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!header || !g_regex_match (pattern, header, 0, &match))
    return SOUP_STATUS_OK;

  g_autofree gchar *first = g_match_info_fetch (match, 1), *last = g_match_info_fetch (match, 2);
  goffset from = g_ascii_strtoll (first, NULL, 10), to = g_ascii_strtoll (last, NULL, 10);
  self->next = *first ? from : MAX (self->end - to, 0);
  self->end = *first && *last ? MIN (to + 1, self->end) : self->end;
  return self->next < self->end ? SOUP_STATUS_PARTIAL_CONTENT
                                : SOUP_STATUS_REQUESTED_RANGE_NOT_SATISFIABLE;
}

void
serve_download_start (SoupServerMessage *message, gint fd)
{
  SoupMessageHeaders *asked = soup_server_message_get_request_headers (message);
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);
  Download *self = g_new (Download, 1);
  struct stat file = { 0 };

  fstat (fd, &file);
  *self = (Download){ fd, 0, file.st_size };
  g_signal_connect_data (message, "wrote-chunk", G_CALLBACK (send_chunk), self, free_download, 0);

  guint status = apply_range (self, soup_message_headers_get_one (asked, "Range"));
  soup_server_message_set_status (message, status, NULL);
  soup_message_headers_replace (headers, "Accept-Ranges", "bytes");
  if (status == SOUP_STATUS_REQUESTED_RANGE_NOT_SATISFIABLE) {
    self->next = self->end;
    return;
  }
  if (status == SOUP_STATUS_PARTIAL_CONTENT)
    soup_message_headers_set_content_range (headers, self->next, self->end - 1, file.st_size);
  soup_message_headers_set_content_length (headers, self->end - self->next);
  soup_message_body_set_accumulate (soup_server_message_get_response_body (message), FALSE);
  send_chunk (message, self);
}
