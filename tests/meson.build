# The system's own Python is the one that has PyGObject.
python = find_program('/usr/bin/python3', 'python3')
subdir('models')
subdir('peers')

# Meson builds whatever a test depends on by default, and no ordinary build may download these. So
# `./run` asks for them by this name before it runs tests.
alias_target('test-downloads', test_networks, peers)

test_env = environment({
  'FACEIDENT_MODEL_DIR': test_model_dir,
  'FACEIDENT_SOURCE_DIR': meson.project_source_root(),
  'FACEIDENT_BUILD_DIR': meson.project_build_root(),
  'GST_PLUGIN_PATH': meson.project_build_root() / 'gst/faceident',
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'CK_DEFAULT_TIMEOUT': '900',
  'PYTHONDONTWRITEBYTECODE': '1',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'G_SLICE': 'always-malloc',
})
test_env.prepend('PATH', meson.project_build_root() / 'gst/tool')
test_env.prepend('PYTHONPATH', meson.current_source_dir() / 'support')
test_env.prepend('GI_TYPELIB_PATH', meson.project_build_root() / 'gst/library')
test_env.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'core',
  meson.project_build_root() / 'gst/library')

support_deps = [core_dep, gst_check_dep, gst_video_dep, gst_app_dep]
support_dep = declare_dependency(
  link_with: static_library('support', 'support/stores.c', 'support/support.c',
    dependencies: support_deps),
  include_directories: include_directories('.'),
  sources: files('support/leaks.c'),
  dependencies: support_deps)

held_dep = declare_dependency(sources: files('support/held.c'),
  link_args: '-Wl,--wrap=fi_gallery_open')

# Each folder adds to these: {name: {'sources': files, 'dependencies': [...]}} for GstCheck suites
# and benchmarks, and {name: file} for those in Python. With 'postgresql': true, one runs again with a
# server: see support/stores.h.
suites = {}
scripts = {}
benchmarks = {}
script_benchmarks = {}
foreach folder : ['image', 'net', 'face', 'gabor', 'match', 'sql', 'gallery', 'track', 'redact',
  'history', 'study']
  subdir('core' / folder)
endforeach
subdir('elements')
subdir('tool')
subdir('serve')
subdir('stress')
subdir('library')
subdir('examples')

with_server = files('support/postgres.py')

foreach name, suite : suites
  program = executable('test-' + name, suite['sources'],
    dependencies: [support_dep, suite.get('dependencies', [])])
  test(name, program, env: test_env, timeout: 1800)
  if suite.get('postgresql', false) and libpq_dep.found()
    test(name + '-postgresql', python, args: [with_server, program], env: test_env, timeout: 1800)
  endif
endforeach

foreach name, script : scripts
  test(name, python, args: script, env: test_env, suite: 'scripts',
    timeout: 1800)
endforeach

foreach name, bench : benchmarks
  program = executable('bench-' + name, bench['sources'],
    dependencies: [support_dep, bench.get('dependencies', [])])
  benchmark(name, program, env: test_env, timeout: 3600)
  if bench.get('postgresql', false) and libpq_dep.found()
    benchmark(name + '-postgresql', python, args: [with_server, '--durable', program],
      env: test_env, timeout: 3600)
  endif
endforeach

foreach name, script : script_benchmarks
  benchmark(name, python, args: script, env: test_env, timeout: 7200)
endforeach
