# The suites link the plugin in, since GStreamer's scanner cannot load a sanitised one. The scripts
# load it as any program would.
rig_dep = declare_dependency(
  link_with: static_library('rig', 'rig.c', dependencies: support_dep),
  include_directories: include_directories('.'),
  dependencies: [elements_dep, held_dep, dependency('gstreamer-allocators-1.0')])

foreach name : ['analytics', 'frames', 'hardware', 'logging', 'painting', 'settings', 'source', 'visits']
  suites += {'elements-' + name: {'sources': files(name + '.c'), 'dependencies': rig_dep}}
endforeach

suites += {'elements-history': {'sources': files('history.c'), 'dependencies': rig_dep}}

if mosquitto_dep.found()
  suites += {'elements-outage': {'sources': files('outage.c'), 'dependencies': rig_dep}}
endif

scripts += {
  'elements-pipelines': files('test_pipelines.py'),
  'tool-redaction': files('../tool/test_redaction.py'),
  'tool-scan': files('../tool/test_scan.py'),
  'tool-tracks': files('../tool/test_tracks.py'),
  'tool-videos': files('../tool/test_videos.py'),
}
if mosquitto_dep.found()
  scripts += {'elements-mqtt': files('test_mqtt.py')}
endif

benchmarks += {'painting': {'sources': files('../bench/painting.c'), 'dependencies': elements_dep}}
script_benchmarks += {'redaction': files('../bench/redaction.py')}
