core_sources += files('entry.c', 'folder.c', 'gallery.c', 'jobs.c', 'name.c', 'packing.c',
  'roster.c', 'snapshot.c', 'walk.c')
