core_sources += files('covers.c')
