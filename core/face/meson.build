core_sources += files('crop.c', 'detector.c', 'portrait.c', 'quality.c', 'subject.c')
