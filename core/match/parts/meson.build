core_sources += files('appearance.c', 'channel.c', 'compare.c', 'cover.c', 'embedding.c', 'evidence.c',
  'model.c', 'parts.c', 'scan.c', 'setting.c', 'template.c', 'vector.c')
core_sources += import('gnome').compile_resources('resource', 'resource.xml',
  source_dir: meson.project_source_root() / 'models',
  c_name: 'fi_parts')
