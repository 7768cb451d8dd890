core_sources += files('calibration.c', 'dsf.c', 'dsf-forget.c', 'dsf-model.c', 'matcher.c',
  'union.c', 'verdict.c')
subdir('parts')
