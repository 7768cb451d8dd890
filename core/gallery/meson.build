core_sources += files('../image/photo-container.c', 'admission.c', 'check.c',
  'database.c', 'edit.c', 'enroll.c', 'enroll-video.c', 'entry.c', 'file.c', 'folder.c',
  'gallery.c', 'name.c', 'packing.c', 'review.c', 'roster.c', 'snapshot.c',
  'variety.c', 'walk.c')
