tool_sources += files('acceptor.c', 'assistant.c', 'backlog.c', 'camera.c', 'configuration.c',
  'discovery.c', 'download.c', 'exchange.c', 'feed.c', 'guard.c', 'hangup.c', 'json.c', 'keys.c',
  'mirror.c', 'monitor.c', 'pictures.c', 'pipeline.c', 'request.c', 'routes.c', 'serve.c',
  'server.c', 'service.c', 'stores.c', 'tap.c', 'watch.c',
  'api/cameras.c', 'api/corrections.c', 'api/groups.c', 'api/page.c', 'api/people.c',
  'api/photos.c', 'api/visits.c')
tool_sources += import('gnome').compile_resources('resources', 'serve.gresource.xml',
  source_dir: ['.', 'web'])
tool_deps += soup_dep
