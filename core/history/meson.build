core_sources += files('add.c', 'choice.c', 'corrections.c', 'enroll.c', 'forget.c', 'grouping.c',
  'groups.c', 'naming.c', 'portraits.c', 'query.c', 'record.c', 'recorder.c', 'search.c',
  'shortlist.c', 'sketch.c', 'sources.c', 'store.c', 'templates.c', 'update.c', 'visits.c',
  'writer.c')
