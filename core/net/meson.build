core_sources += files('crew.c', 'engine.c', 'flatbuffer.c', 'graph.c', 'resnet.c', 'runtime.c',
  'tflite.c', 'weights.c')
