core_sources += files('geometry.c', 'hdr.c', 'jpeg.c', 'photo.c', 'picture.c', 'planes.c', 'view.c')
core_deps += glycin_dep
