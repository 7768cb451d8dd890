onnx_messages = custom_target('onnx-messages',
  input: onnx_proto,
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc'), '--c_out=@OUTDIR@',
    '--proto_path=' + import('fs').parent(onnx_proto), '@INPUT@'])

core_sources += onnx_messages
core_sources += files('engine.c', 'flatbuffer.c', 'graph.c', 'models.c', 'runtime.c', 'tflite.c',
  'xnnpack.c', 'onnx/constant.c', 'onnx/operators.c', 'onnx/reader.c')

# GCC's sanitizers make these thirty times slower, and with them every test. Their own suite has a
# sanitised copy, and the fuzzers are built by Clang.
kernel_sources = files('kernels/dense.c', 'kernels/depthwise.c', 'kernels/pointwise.c')
is_sanitised = cc.get_id() == 'gcc' and get_option('b_sanitize').contains('address')
kernels_lib = static_library('faceident-kernels', kernel_sources,
  c_args: is_sanitised ? ['-O3', '-fno-sanitize=all'] : [],
  include_directories: [config_inc, core_inc],
  dependencies: gio_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true)
