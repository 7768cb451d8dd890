scripts += {
  'tool-basic-set': files('test_basic_set.py'),
  'tool-enroll': files('test_enroll.py'),
  'tool-gallery': files('test_gallery.py'),
  'tool-history': files('test_history.py'),
  'tool-large-photos': files('test_large_photos.py'),
  'tool-mishaps': files('test_mishaps.py'),
  'tool-names': files('test_names.py'),
  'tool-old-galleries': files('test_old_galleries.py'),
}
if libpq_dep.found()
  scripts += {'tool-postgresql': files('test_postgresql.py')}
endif
