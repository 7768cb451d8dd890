tool_sources += files('archive.c', 'enroll-group.c', 'export.c', 'indexer.c', 'markers.c', 'reading.c',
  'sheet.c')
