executable('train-parts', 'channels.c', 'collect.c', 'cover.c', 'main.c', 'scales.c', 'setting.c',
  'shape.c', 'statistics.c', 'variation.c',
  dependencies: study_dep)
