suites += {
  'parts': {'sources': files('parts.c'), 'dependencies': study_dep},
  'studios': {'sources': files('studios.c'), 'dependencies': study_dep},
  'verdict': {'sources': files('verdict.c')},
}

benchmarks += {'matching': {'sources': files('../../../bench/matching.c'), 'dependencies': study_dep}}
benchmark('accuracy', find_program('/usr/bin/python3', 'python3'),
  args: files('../../../bench/accuracy.py'), env: test_env, timeout: 7200)
