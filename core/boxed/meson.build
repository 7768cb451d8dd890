core_sources += files('analyzer.c', 'covers.c', 'gallery.c', 'image.c')
