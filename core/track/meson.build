core_sources += files('associate.c', 'changes.c', 'clock.c', 'identity.c', 'patch.c', 'path.c',
  'schedule.c', 'track.c', 'tracker.c', 'visit.c', 'zones.c')
