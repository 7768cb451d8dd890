executable('greeter', 'greeter.c', dependencies: [faceident_dep, gst_video_dep])
