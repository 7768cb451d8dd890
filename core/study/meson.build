# algebra.c opens LAPACKE and the BLAS when it needs them, so only their headers are used here.
study_deps = [core_dep, pangocairo_dep, csv_dep,
  dependency('gmodule-no-export-2.0'),
  lapacke_dep.partial_dependency(compile_args: true),
  blas_dep.partial_dependency(compile_args: true)]

study_lib = static_library('faceident-study',
  'algebra.c', 'baselines.c', 'comparison.c', 'condition.c', 'cosine.c', 'discriminant.c',
  'drawing.c', 'evaluation.c', 'kda.c', 'labels.c', 'method.c', 'occluder.c', 'plot.c',
  'protocol.c', 'pum.c', 'record.c', 'report.c', 'samples.c', 'scene.c', 'strangers.c', 'tally.c',
  'training/calibrate.c', 'training/conditions.c', 'training/dsf.c', 'training/examples.c',
  'training/groups.c', 'training/occlusion.c', 'training/pairs.c', 'training/regression.c',
  'training/scoring.c', 'training/shape.c', 'training/statistics.c', 'training/textures.c',
  'training/union.c', 'training/variation.c',
  c_args: '-DG_LOG_DOMAIN="faceident"',
  dependencies: study_deps)
study_dep = declare_dependency(link_with: study_lib, dependencies: study_deps)

executable('train-models', 'train-models.c', dependencies: study_dep)
