core_deps += dependency('zlib')
core_sources += files('copy.c', 'location.c', 'sql.c', 'sqlite.c')

# libpq.c opens libpq when a server is named, so only its headers are used here.
if libpq_dep.found()
  core_deps += [dependency('gmodule-no-export-2.0'),
    libpq_dep.partial_dependency(compile_args: true)]
  core_sources += files('postgresql/dialect.c', 'postgresql/libpq.c', 'postgresql/postgresql.c',
    'postgresql/session.c')
endif
