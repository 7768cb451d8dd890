project('faceident', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'optimization=3', 'debug=true'])

cc = meson.get_compiler('c')

# Without errno and traps to uphold, the compiler can vectorise square roots and clamps.
add_project_arguments('-D_GNU_SOURCE', '-fno-math-errno', '-fno-trapping-math',
  cc.get_supported_arguments('-Wno-unused-parameter', '-Wshadow', '-Wmissing-prototypes', '-Wvla'),
  language: 'c')

gio_dep = dependency('gio-2.0', version: '>= 2.74')
json_dep = dependency('json-glib-1.0')
pixbuf_dep = dependency('gdk-pixbuf-2.0')
# Comes with the gdk-pixbuf that decodes through it.
glycin_dep = dependency('glycin-2', required: false)
sqlite_dep = dependency('sqlite3')
libpq_dep = dependency('libpq', required: get_option('postgresql'))
orc_dep = dependency('orc-0.4', version: '>= 0.4.33')
pangocairo_dep = dependency('pangocairo')
lapacke_dep = dependency('lapacke')
blas_dep = dependency('blas')
csv_dep = cc.find_library('csv', has_headers: 'csv.h')
math_dep = cc.find_library('m')
xnnpack_dep = cc.find_library('XNNPACK', has_headers: 'xnnpack.h')
pthreadpool_dep = cc.find_library('pthreadpool', has_headers: 'pthreadpool.h')
protobuf_dep = dependency('libprotobuf-c')
onnx_proto = get_option('onnx_proto')
yuv_dep = cc.find_library('yuv', has_headers: 'libyuv.h')

gst_dep = dependency('gstreamer-1.0', version: '>= 1.22')
gst_base_dep = dependency('gstreamer-base-1.0')
gst_video_dep = dependency('gstreamer-video-1.0')
gst_app_dep = dependency('gstreamer-app-1.0')
gst_pbutils_dep = dependency('gstreamer-pbutils-1.0')
gst_analytics_dep = dependency('gstreamer-analytics-1.0', required: get_option('analytics'))
gst_check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'))
mosquitto_dep = dependency('libmosquitto', required: get_option('mqtt'))
# The scanner runs a program that links the library, which it cannot if that is foreign or sanitised.
introspection_dep = dependency('gobject-introspection-1.0',
  required: get_option('introspection').disable_auto_if(
    meson.is_cross_build() or get_option('b_sanitize') != 'none'))
# For the command alone: neither the plugin nor the library links it.
soup_dep = dependency('libsoup-3.0', version: '>= 3.2',
  required: get_option('serve').require(mosquitto_dep.found(), error_message: 'serve needs mqtt'))

model_install_dir = get_option('prefix') / get_option('datadir') / 'faceident'

config = configuration_data()
config.set_quoted('PACKAGE', meson.project_name())
config.set_quoted('VERSION', meson.project_version())
config.set_quoted('FI_INSTALLED_MODEL_DIR', model_install_dir)
config.set('HAVE_GLYCIN', glycin_dep.found())
config.set('HAVE_XNN_DEFINE_BINARY', cc.has_header_symbol('xnnpack.h', 'xnn_binary_prelu'))
config.set('HAVE_POSTGRESQL', libpq_dep.found())
config.set('HAVE_MQTT', mosquitto_dep.found())
config.set('HAVE_SERVE', soup_dep.found())
config.set('HAVE_GST_ANALYTICS', gst_analytics_dep.found())

subdir('models')
configure_file(output: 'config.h', configuration: config)
config_inc = include_directories('.')

subdir('core')
subdir('gst/faceident')
subdir('gst/library')
subdir('gst/tool')

install_man('docs/faceident.1')
install_data('COPYING', 'models/NOTICE', 'models/Apache-2.0.txt',
  install_dir: get_option('datadir') / 'licenses/faceident')

# GStreamer does not look under the default prefix, so a link leads it there.
system_plugin_dir = gst_dep.get_variable('pluginsdir')
if get_option('prefix') == '/usr/local' and not system_plugin_dir.startswith('/usr/local/')
  install_symlink('libgstfaceident.so',
    install_dir: system_plugin_dir,
    pointing_to: get_option('prefix') / get_option('libdir') / 'gstreamer-1.0/libgstfaceident.so')
endif
meson.add_install_script('sh', '-c', '[ -n "$DESTDIR" ] || [ ! -w /etc ] || /sbin/ldconfig')

devenv = environment()
devenv.prepend('GST_PLUGIN_PATH', meson.project_build_root() / 'gst/faceident')
meson.add_devenv(devenv)

if gst_check_dep.found()
  subdir('examples')
  subdir('tests')
endif
