core_sources += files('crop.c', 'detector.c', 'detectors.c', 'portrait.c', 'pyramid.c', 'subject.c')
