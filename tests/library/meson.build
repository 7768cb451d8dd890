suites += {'copies': {'sources': files('copies.c')}}

# Programs that were written for that release, and are never to be changed. test_examples.py runs
# them.
foreach name : ['greeter', 'manual']
  executable(name + '-0.1.0', '0.1.0' / name + '.c', dependencies: [faceident_dep, gst_video_dep])
endforeach

if introspection_dep.found()
  scripts += {'introspection': files('test_introspection.py')}
endif
