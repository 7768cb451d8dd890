# scripts/stress.sh runs these at full length, and the Python scripts besides.
suites += {'stress-threads': {'sources': files('threads.c', 'trial.c', 'tsan-glib.c'),
  'dependencies': rig_dep}}
if mosquitto_dep.found()
  foreach name : ['chaos', 'soak']
    suites += {'stress-' + name: {'sources': files(name + '.c', 'trial.c'), 'dependencies': rig_dep}}
  endforeach
endif

# Any compiler checks the fuzzer's code; only clang can link it.
fuzz_lib = static_library('fuzz', 'fuzz.c', 'parsers.c', dependencies: support_deps,
  include_directories: include_directories('..'))
if cc.get_id() == 'clang'
  executable('fuzz', link_whole: fuzz_lib, dependencies: core_dep, link_args: '-fsanitize=fuzzer',
    build_by_default: false)
endif
