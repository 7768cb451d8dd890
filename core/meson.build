core_inc = include_directories('.')
core_deps = [gio_dep, json_dep, pixbuf_dep, sqlite_dep, orc_dep, xnnpack_dep, pthreadpool_dep,
  protobuf_dep, yuv_dep, math_dep]

core_sources = files('analyzer.c', 'error.c', 'fingerprint.c', 'jobs.c', 'json.c', 'report.c',
  'sample.c', 'still.c')
subdir('image')
subdir('net')
subdir('face')
subdir('gabor')
subdir('match')
subdir('sql')
subdir('gallery')
subdir('track')
subdir('boxed')
subdir('redact')
subdir('history')

# The command and the tests reach the internals through this; everyone else gets faceident_dep.
core_lib = static_library('faceident-core', core_sources,
  c_args: '-DG_LOG_DOMAIN="faceident"',
  include_directories: [config_inc, core_inc],
  dependencies: core_deps,
  link_whole: kernels_lib,
  gnu_symbol_visibility: 'hidden',
  pic: true)
core_dep = declare_dependency(link_with: core_lib,
  include_directories: [config_inc, core_inc],
  dependencies: core_deps)

# The first number rises whenever a public struct changes its size, or a field its place. A new field
# takes the place of reserved ones.
faceident_lib_version = '1.0.0'
faceident_lib = shared_library('faceident',
  link_whole: core_lib,
  dependencies: core_deps,
  version: faceident_lib_version,
  install: true)
faceident_dep = declare_dependency(link_with: faceident_lib,
  include_directories: core_inc,
  dependencies: gio_dep)

public_headers = files('faceident/analyzer.h', 'faceident/base.h', 'faceident/batch.h',
  'faceident/boxed.h', 'faceident/covers.h', 'faceident/gallery.h', 'faceident/history.h',
  'faceident/image.h', 'faceident/json.h')
install_headers('faceident.h', subdir: 'faceident-0')
install_subdir('faceident', install_dir: get_option('includedir') / 'faceident-0')
import('pkgconfig').generate(faceident_lib,
  description: 'Puts names to faces in photos and video',
  subdirs: 'faceident-0',
  requires: 'gio-2.0')

subdir('study')
