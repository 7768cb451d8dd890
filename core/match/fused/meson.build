core_sources += files('appearance.c', 'compare.c', 'conditions.c', 'cues.c', 'embedding.c',
  'evidence.c', 'fused.c', 'model.c', 'occlusion.c', 'recogniser.c', 'scan.c', 'template.c',
  'textures.c')
