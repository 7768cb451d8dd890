core_sources += files('analyzer.c', 'gallery.c', 'image.c')
