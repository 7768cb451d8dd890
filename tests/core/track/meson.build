stream_deps = [declare_dependency(
  link_with: static_library('stream-support',
    '../../support/camera.c', '../../support/footage.c', '../../support/stage.c',
    dependencies: [support_dep, pangocairo_dep]),
  dependencies: pangocairo_dep)]

suites += {
  'json': {'sources': files('json.c')},
  'track-parts': {'sources': files('parts.c'), 'dependencies': stream_deps},
  'analyzer': {'sources': files('analyzer.c', 'scene.c'), 'dependencies': stream_deps},
  'tracks': {'sources': files('tracks.c', 'scene.c'), 'dependencies': stream_deps},
  'track-footage': {'sources': files('footage.c'), 'dependencies': stream_deps},
}

benchmarks += {
  'streams': {
    'sources': files('../../bench/reel.c', '../../bench/streams.c'),
    'dependencies': stream_deps,
  },
  'cameras': {'sources': files('../../bench/cameras.c'), 'dependencies': stream_deps},
  'strangers': {'sources': files('../../bench/strangers.c'), 'dependencies': stream_deps},
}
script_benchmarks += {'visits': files('../../bench/visits.py')}
