core_deps += dependency('zlib')
core_sources += files('../image/photo-container.c', 'audition.c', 'check.c',
  'database.c', 'edit.c', 'enroll.c', 'entry.c', 'file.c', 'folder.c',
  'gallery.c', 'jobs.c', 'name.c', 'packing.c', 'roster.c', 'snapshot.c', 'walk.c')
