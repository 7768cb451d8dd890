tool_sources += files('chain.c', 'decoder.c', 'encoder.c', 'extent.c', 'framing.c', 'picture.c',
  'reader.c', 'report.c', 'sound.c', 'streams.c', 'track.c', 'workarounds.c')
tool_sources += files('facts.c', 'hindsight.c', 'thinning.c', 'timecode.c')
tool_deps += [elements_dep, gst_pbutils_dep, dependency('gstreamer-audio-1.0')]
