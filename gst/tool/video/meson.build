tool_sources += files('decoder.c', 'encoder.c', 'reader.c')
tool_deps += [elements_dep, gst_pbutils_dep]
