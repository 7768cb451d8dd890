# This folder of the build is a whole model directory, which programs that are not installed use.

fetch = find_program('fetch.py')
model_list = files('models.ini')
model_build_dir = meson.current_build_dir()
given_models = get_option('models') == '' ? '' : meson.project_source_root() / get_option('models')

networks = custom_target('networks',
  output: 'networks.stamp',
  command: [fetch, model_list, '@OUTPUT@', '--folder', given_models],
  build_by_default: true,
  console: true)
meson.add_install_script(fetch, model_list, networks, '--install',
  get_option('datadir') / 'faceident')

model_files = [networks]
foreach name : ['models.ini', 'parts.model', 'fused.model', 'union.model']
  model_files += import('fs').copyfile(name, install: true, install_dir: model_install_dir)
endforeach
