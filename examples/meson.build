executable('greeter', 'greeter.c', dependencies: faceident_gst_dep)
