foreach name : ['bytes', 'file', 'roster']
  suites += {'gallery-' + name: {'sources': files(name + '.c', 'fixtures.c'),
    'dependencies': held_dep}}
endforeach

benchmarks += {'gallery': {'sources': files('../../bench/gallery.c', 'fixtures.c')}}
