core_sources += files('adaptation.c', 'calibration.c', 'fitted.c', 'matcher.c', 'perceptron.c',
  'quality.c', 'vector.c', 'verdict.c',
  'papers/dsf.c', 'papers/dsf-forget.c', 'papers/dsf-model.c', 'papers/open-set.c',
  'papers/union.c')
subdir('fused')
