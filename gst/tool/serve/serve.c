#include <glib-unix.h>
#include <malloc.h>

#include "commands.h"
#include "faceident/elements.h"
#include "serve/server.h"

typedef struct {
  ServeService *service;
  ServeServer *server; /* NULL unless it is running. */
  gboolean stopping;
} Process;

static gboolean
stop (gpointer data)
{
  ((Process *) data)->stopping = TRUE;
  return G_SOURCE_REMOVE;
}

static gboolean
reload (gpointer data)
{
  Process *self = data;

  if (!self->server)
    return G_SOURCE_CONTINUE;

  g_autoptr (GError) error = NULL;
  g_autoptr (ServeConfig) config = serve_config_load (self->service->config->path, &error);
  const gchar *fixed =
      config ? serve_config_find_fixed_change (self->service->config, config) : NULL;

  if (fixed) {
    cli_message ("a change to %s takes a restart; the old configuration stays", fixed);
  } else if (!config || !serve_server_reload (self->server, &error)) {
    cli_message ("%s; the old configuration stays", error->message);
  } else {
    serve_service_set_cameras (self->service, config);
    cli_message ("the configuration was read again");
  }
  return G_SOURCE_CONTINUE;
}

static gboolean
register_elements (GError **error)
{
  return gst_init_check (NULL, NULL, error) && GST_ELEMENT_REGISTER (faceident, NULL) &&
      GST_ELEMENT_REGISTER (faceidenthistory, NULL) && GST_ELEMENT_REGISTER (faceidentmqtt, NULL) &&
      GST_ELEMENT_REGISTER (faceidentsrc, NULL);
}

/* Each camera has half a dozen threads, and new ones at each restart. Left to itself, glibc spreads
 * their frames over eight heaps a core, and gives little of that back. */
static void
tune_allocator (void)
{
#ifdef __GLIBC__
  mallopt (M_ARENA_MAX, g_get_num_processors ());
  mallopt (M_MMAP_THRESHOLD, 256 << 10);
#endif
}

static gboolean
run (const gchar *path, GError **error)
{
  static Process self;

  /* A peer that hangs up is no reason to die, and nor is a reload while the gallery loads. */
  signal (SIGPIPE, SIG_IGN);
  g_unix_signal_add (SIGHUP, reload, &self);
  ServeConfig *config = register_elements (error) ? serve_config_load (path, error) : NULL;
  g_autoptr (ServeService) service = config ? serve_service_new (config, error) : NULL;
  if (!service)
    return FALSE;

  g_unix_signal_add (SIGINT, stop, &self);
  g_unix_signal_add (SIGTERM, stop, &self);
  g_autoptr (ServeServer) server = serve_server_new (service, error);
  if (server) {
    self = (Process){ service, server, FALSE };
    serve_service_set_cameras (service, config);
    while (!self.stopping)
      g_main_context_iteration (NULL, TRUE);
  }
  self.server = NULL;
  return server != NULL;
}

CliStatus
command_serve (gchar **words)
{
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "CONFIG", 1, 1,
          "Watches cameras, and serves a page and an HTTP API to see who came and to name them.\n"
          "SIGHUP reads CONFIG again.",
          "CONFIG is a key file:\n"
          "  [faceident]\n"
          "  gallery=people.db\n"
          "  history=history.db\n"
          "\n"
          "  [camera door]\n"
          "  uri=rtsp://viewer:secret@door/stream\n",
          .uses_models = TRUE });
  g_autoptr (GError) error = NULL;

  if (!arguments)
    return CLI_USAGE;
  tune_allocator ();
  if (run (arguments[0], &error))
    return CLI_DONE;
  cli_message ("%s", error->message);
  return CLI_FAILED;
}
