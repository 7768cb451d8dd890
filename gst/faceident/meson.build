elements_sources = files('analytics.c', 'canvas.c', 'covering.c', 'colorimetry.c',
  'events.c', 'filter.c', 'frame.c', 'gallery.c', 'labels.c',
  'listener.c', 'meta.c', 'plugin.c', 'regions.c', 'settings.c', 'snapshots.c', 'timing.c',
  'gstfaceident.c', 'gstfaceidentlog.c', 'gstfaceidentoverlay.c', 'gstfaceidentredact.c',
  'gstfaceidentsrc.c', 'logfile.c', 'tracks.c', 'workarounds.c')
elements_sources += files('gstfaceidenthistory.c')
elements_deps = [gst_dep, gst_base_dep, gst_video_dep, gst_analytics_dep, gio_dep, pangocairo_dep,
  math_dep]

if mosquitto_dep.found()
  elements_sources += files('broker.c', 'outbox.c', 'publisher.c', 'gstfaceidentmqtt.c')
  elements_deps += mosquitto_dep
endif

# Leaves the core to whoever links it: the plugin takes the shared one, the command its own.
elements_lib = static_library('faceident-elements', elements_sources,
  include_directories: [config_inc, core_inc],
  dependencies: elements_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
elements_dep = declare_dependency(link_with: elements_lib,
  include_directories: [config_inc, include_directories('..')],
  dependencies: elements_deps)

plugin = shared_library('gstfaceident',
  link_whole: elements_lib,
  dependencies: [elements_deps, faceident_dep],
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  # Under /usr/local it is loaded through a link, where $ORIGIN is the link's folder.
  install_rpath: '$ORIGIN/..:' + get_option('prefix') / get_option('libdir'))
