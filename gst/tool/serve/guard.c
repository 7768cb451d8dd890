#include "serve/guard.h"

#include <sys/random.h>

#include "cli/cli.h"
#include "faceident/broker.h"

#define TOKEN_BYTES 32
#define SHORTEST_SAFE_TOKEN 20
#define COOKIE_SECONDS (365 * 24 * 3600)

#define MAX_WRONG_TOKENS 20                   /* From one address, */
#define WRONG_TOKENS_US (60 * G_USEC_PER_SEC) /* in this long. */
#define MAX_ADDRESSES 4096

struct _ServeGuard {
  gchar *digest; /* Of the token. It is the cookie's value, whatever characters the token has. */
  gboolean is_guessable;
  GHashTable *n_wrong; /* By address. */
  gint64 counted_since_us;
};

static gchar *
digest (const gchar *text)
{
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

static gchar *
make_token (const gchar *path, GError **error)
{
  guint8 random[TOKEN_BYTES];

  if (getrandom (random, sizeof random, 0) != sizeof random) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "the system gives no random bytes");
    return NULL;
  }

  g_autofree gchar *token = g_compute_checksum_for_data (G_CHECKSUM_SHA256, random, sizeof random);
  g_autofree gchar *line = g_strconcat (token, "\n", NULL);
  if (!g_file_set_contents_full (path, line, -1,
          G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error))
    return NULL;
  return g_steal_pointer (&token);
}

ServeGuard *
serve_guard_new (const gchar *path, gchar **new_token, GError **error)
{
  gboolean is_new = !g_file_test (path, G_FILE_TEST_EXISTS);
  g_autofree gchar *token = is_new ? make_token (path, error) : gst_fi_read_secret (path, error);

  if (token && !*g_strstrip (token))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        "the first line of %s is empty; delete the file, and a token will be made", path);
  if (!token || !*token) {
    g_prefix_error (error, "token-file: ");
    return NULL;
  }

  ServeGuard *self = g_new0 (ServeGuard, 1);
  self->digest = digest (token);
  self->is_guessable = strlen (token) < SHORTEST_SAFE_TOKEN;
  self->n_wrong = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (is_new)
    *new_token = g_steal_pointer (&token);
  return self;
}

void
serve_guard_free (ServeGuard *self)
{
  g_free (self->digest);
  g_hash_table_unref (self->n_wrong);
  g_free (self);
}

gboolean
serve_guard_has_same_token (const ServeGuard *self, const ServeGuard *other)
{
  return g_str_equal (self->digest, other->digest);
}

/* Comparing digests takes a time that tells nothing of the secret. */
static gboolean
equal_in_secret (const gchar *a, const gchar *b)
{
  g_autofree gchar *first = digest (a), *second = digest (b);

  return g_str_equal (first, second);
}

/* Browsers share cookies between the ports of a host. */
static gchar *
name_cookie (SoupServerMessage *message)
{
  GSocketAddress *address = soup_server_message_get_local_address (message);

  return g_strdup_printf ("faceident-%u",
      address ? g_inet_socket_address_get_port ((GInetSocketAddress *) address) : 0);
}

static gchar *
find_cookie (SoupServerMessage *message)
{
  const gchar *header =
      soup_message_headers_get_one (soup_server_message_get_request_headers (message), "Cookie");
  g_auto (GStrv) cookies = g_strsplit (header ? header : "", ";", -1);
  g_autofree gchar *name = name_cookie (message);

  for (gchar **cookie = cookies; *cookie; cookie++) {
    if (g_str_has_prefix (g_strstrip (*cookie), name) && (*cookie)[strlen (name)] == '=')
      return g_strdup (*cookie + strlen (name) + 1);
  }
  return NULL;
}

static void
set_cookie (const ServeGuard *self, SoupServerMessage *message, gboolean secure)
{
  g_autofree gchar *name = name_cookie (message);
  g_autofree gchar *cookie = g_strdup_printf ("%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s",
      name, self->digest, COOKIE_SECONDS, secure ? "; Secure" : "");

  soup_message_headers_append (
      soup_server_message_get_response_headers (message), "Set-Cookie", cookie);
}

static gboolean
asks_for_page (SoupServerMessage *message)
{
  return soup_server_message_get_method (message) == SOUP_METHOD_GET &&
      g_str_equal (g_uri_get_path (soup_server_message_get_uri (message)), "/");
}

static gchar *
find_link_token (SoupServerMessage *message)
{
  const gchar *query = g_uri_get_query (soup_server_message_get_uri (message));
  g_autoptr (GHashTable) form = query && asks_for_page (message) ? soup_form_decode (query) : NULL;
  const gchar *token = form ? g_hash_table_lookup (form, "token") : NULL;

  return token ? g_strstrip (g_strdup (token)) : NULL;
}

static gchar *
find_bearer_token (SoupServerMessage *message)
{
  const gchar *scheme = "Bearer ";
  const gchar *header = soup_message_headers_get_one (
      soup_server_message_get_request_headers (message), "Authorization");

  return header && g_ascii_strncasecmp (header, scheme, strlen (scheme)) == 0
      ? g_strstrip (g_strdup (header + strlen (scheme)))
      : NULL;
}

/* SameSite is not enough: another port or subdomain is the same site. Browsers send Sec-Fetch-Site
 * only over TLS and to loopback, but Origin with every request that could change or read anything.
 */
static gboolean
is_from_another_origin (SoupServerMessage *message)
{
  SoupMessageHeaders *headers = soup_server_message_get_request_headers (message);
  const gchar *site = soup_message_headers_get_one (headers, "Sec-Fetch-Site");
  const gchar *origin = soup_message_headers_get_one (headers, "Origin");

  if (site)
    return !g_str_equal (site, "same-origin") && !g_str_equal (site, "none");
  if (!origin)
    return FALSE;

  const gchar *host = strstr (origin, "://");
  return !host ||
      g_strcmp0 (host + strlen ("://"), soup_message_headers_get_one (headers, "Host")) != 0;
}

/* Adds @n_more to the wrong tokens from the sender of @message, and returns whether they flood. */
static gboolean
count_wrong (ServeGuard *self, SoupServerMessage *message, guint n_more)
{
  const gchar *remote = soup_server_message_get_remote_host (message);
  const gchar *address = remote ? remote : "";

  if (g_get_monotonic_time () - self->counted_since_us > WRONG_TOKENS_US) {
    g_hash_table_remove_all (self->n_wrong);
    self->counted_since_us = g_get_monotonic_time ();
  }

  guint n_wrong = GPOINTER_TO_UINT (g_hash_table_lookup (self->n_wrong, address)) + n_more;
  if (g_hash_table_size (self->n_wrong) >= MAX_ADDRESSES)
    return TRUE;
  if (n_more)
    g_hash_table_insert (self->n_wrong, g_strdup (address), GUINT_TO_POINTER (n_wrong));
  if (n_more && n_wrong == MAX_WRONG_TOKENS + 1)
    cli_message ("too many wrong tokens came from %s", address);
  return n_wrong > MAX_WRONG_TOKENS;
}

guint
serve_guard_judge (ServeGuard *self, SoupServerMessage *message, gboolean has_tls)
{
  g_autofree gchar *linked = find_link_token (message);
  g_autofree gchar *token = linked ? g_strdup (linked) : find_bearer_token (message);
  g_autofree gchar *given = token ? digest (token) : find_cookie (message);

  if (!given)
    return SOUP_STATUS_UNAUTHORIZED;

  /* Behind a proxy everyone has one address, so a flood shuts out the right token only if that is
   * short enough to be found by one. */
  gboolean right = equal_in_secret (given, self->digest);
  if (count_wrong (self, message, !right) && (!right || self->is_guessable))
    return SERVE_STATUS_TOO_MANY_REQUESTS;
  if (!right)
    return SOUP_STATUS_UNAUTHORIZED;

  if (linked) {
    set_cookie (self, message, has_tls);
    return SOUP_STATUS_SEE_OTHER;
  }
  /* Another site may link to the page, which holds nothing and cannot be framed. */
  return !token && !asks_for_page (message) && is_from_another_origin (message)
      ? SOUP_STATUS_FORBIDDEN
      : SOUP_STATUS_OK;
}
