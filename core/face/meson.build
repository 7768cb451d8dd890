core_sources += files('crop.c', 'detector.c', 'portrait.c', 'pyramid.c', 'quality.c',
  'subject.c', 'votes.c')
