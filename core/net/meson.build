core_sources += files('engine.c', 'flatbuffer.c', 'graph.c', 'resnet.c', 'runtime.c', 'tflite.c',
  'weights.c')
