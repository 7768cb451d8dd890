study_deps = [core_dep, pangocairo_dep]
study_lib = static_library('faceident-study',
  files('occluder.c'),
  c_args: '-DG_LOG_DOMAIN="faceident"',
  dependencies: study_deps)
study_dep = declare_dependency(link_with: study_lib, dependencies: study_deps)
