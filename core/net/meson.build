onnx_messages = custom_target('onnx-messages',
  input: onnx_proto,
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc'), '--c_out=@OUTDIR@',
    '--proto_path=' + import('fs').parent(onnx_proto), '@INPUT@'])

core_sources += onnx_messages
core_sources += files('engine.c', 'flatbuffer.c', 'graph.c', 'models.c', 'runtime.c', 'tflite.c',
  'xnnpack.c', 'kernels/dense.c', 'kernels/depthwise.c', 'kernels/pointwise.c', 'onnx/constant.c',
  'onnx/operators.c', 'onnx/reader.c')
