# The tests run on the full set of models, whichever set the build has.
test_model_dir = meson.current_build_dir()
test_networks = custom_target('test-networks',
  output: 'networks.stamp',
  command: [find_program('fetch_for_tests.py'), '@OUTPUT@', model_build_dir, given_models],
  depends: networks,
  depend_files: 'sources.ini',
  console: true)
