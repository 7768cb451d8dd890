foreach name : ['bytes', 'file', 'roster']
  suites += {'gallery-' + name: {'sources': files(name + '.c', 'fixtures.c'),
    'dependencies': held_dep, 'postgresql': name != 'bytes'}}
endforeach

benchmarks += {'gallery': {'sources': files('../../bench/gallery.c', 'fixtures.c')}}
benchmarks += {'stores': {'sources': files('../../bench/stores.c', 'fixtures.c'),
  'postgresql': true}}
