if soup_dep.found()
  foreach name : ['api', 'assistant', 'cameras', 'guard', 'page', 'start']
    scripts += {'serve-' + name: files('test_' + name + '.py')}
  endforeach
  script_benchmarks += {'screens': files('bench_screens.py')}
endif
