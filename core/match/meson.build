core_sources += files('calibration.c', 'matcher.c', 'verdict.c')
subdir('parts')
