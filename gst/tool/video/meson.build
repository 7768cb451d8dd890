tool_sources += files('chain.c', 'decoder.c', 'demuxers.c', 'encoder.c', 'reader.c')
tool_deps += [elements_dep, gst_pbutils_dep]
