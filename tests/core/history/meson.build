history_deps = [stream_deps, declare_dependency(
  link_with: static_library('history-support', 'fixtures.c', dependencies: support_dep))]

foreach name : ['groups', 'store']
  suites += {'history-' + name: {'sources': files(name + '.c', 'cast.c', '../gallery/fixtures.c'),
    'dependencies': history_deps, 'postgresql': true}}
endforeach

benchmarks += {
  'grouping': {'sources': files('../../bench/grouping.c'), 'dependencies': history_deps},
  'history': {'sources': files('../../bench/history.c'), 'dependencies': history_deps,
    'postgresql': true},
}
script_benchmarks += {'indexing': files('../../bench/indexing.py')}
