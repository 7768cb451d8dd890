core_sources += files('crop.c', 'detector.c', 'embedding.c', 'portrait.c', 'quality.c', 'subject.c')
