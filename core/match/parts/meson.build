core_sources += files('parts.c')
