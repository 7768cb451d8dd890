core_sources += files('changes.c', 'clock.c', 'cover.c', 'evidence.c', 'identification.c', 'look.c',
  'patch.c', 'path.c', 'report.c', 'search.c', 'strays.c', 'suspects.c', 'track.c', 'tracker.c',
  'zones.c')
