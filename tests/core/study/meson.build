foreach name : ['dsf', 'evaluation']
  suites += {name: {'sources': files(name + '.c'), 'dependencies': study_dep}}
endforeach

scripts += {'tool-study': files('../../tool/test_study.py')}
benchmarks += {'papers': {'sources': files('../../bench/papers.c'), 'dependencies': study_dep}}
benchmarks += {'groups': {'sources': files('../../bench/groups.c'), 'dependencies': study_dep}}
script_benchmarks += {'papers-rates': files('../../bench/papers_rates.py')}
