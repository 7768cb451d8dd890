core_sources += files('look.c', 'report.c', 'tracker.c', 'zones.c')
