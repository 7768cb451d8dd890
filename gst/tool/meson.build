tool_sources = files('main.c', 'cli/cli.c', 'cli/json.c', 'cli/progress.c', 'cli/table.c',
  'calibrate.c', 'check.c', 'enroll.c', 'evaluate.c', 'explain.c', 'identify.c', 'list.c', 'remove.c', 'rename.c',
  'scan.c', 'train.c')
tool_sources += files('copy.c', 'merge.c')
tool_deps = [study_dep, gst_dep, gst_app_dep, gst_video_dep]
subdir('video')
tool_sources += files('forget.c', 'groups.c', 'index.c', 'visits.c')
subdir('visits')
if soup_dep.found()
  subdir('serve')
endif

executable('faceident', tool_sources, dependencies: tool_deps, install: true)
