core_deps += dependency('zlib')
core_sources += files('location.c', 'sql.c', 'sqlite.c')
