core_sources += files ('covers.c', 'search.c')
