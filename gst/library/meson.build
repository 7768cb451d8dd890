# Of the elements, the linker takes only the mapping of frames and the reading of metadata.
faceident_gst_lib = shared_library('faceident-gst', 'faceident-gst.c',
  dependencies: [faceident_dep, elements_dep],
  gnu_symbol_visibility: 'hidden',
  version: faceident_lib_version,
  install: true,
  install_rpath: '$ORIGIN')
faceident_gst_dep = declare_dependency(link_with: faceident_gst_lib,
  include_directories: include_directories('.'),
  dependencies: [faceident_dep, gst_dep])

install_headers('faceident-gst.h', subdir: 'faceident-0')
import('pkgconfig').generate(faceident_gst_lib,
  description: 'GStreamer samples and metadata for faceident',
  subdirs: 'faceident-0',
  requires: [faceident_lib, 'gstreamer-1.0'])

if not introspection_dep.found()
  subdir_done()
endif

# One namespace has both libraries. The annotations are in the headers.
import('gnome').generate_gir(faceident_gst_lib, faceident_lib,
  sources: [public_headers, 'faceident-gst.h'],
  namespace: 'FaceIdent',
  nsversion: '0',
  identifier_prefix: 'Fi',
  symbol_prefix: 'fi',
  header: 'faceident-gst.h',
  export_packages: 'faceident-gst',
  includes: ['Gio-2.0', 'Gst-1.0'],
  dependencies: faceident_gst_dep,
  install: true)

# Nothing looks for typelibs under the default prefix, so a link leads there.
system_typelib_dir = introspection_dep.get_variable('typelibdir')
if get_option('prefix') == '/usr/local' and not system_typelib_dir.startswith('/usr/local/')
  install_symlink('FaceIdent-0.typelib',
    install_dir: system_typelib_dir,
    pointing_to: get_option('prefix') / get_option('libdir') / 'girepository-1.0/FaceIdent-0.typelib')
endif
