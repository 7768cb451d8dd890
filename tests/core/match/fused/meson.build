suites += {
  'parts': {'sources': files('parts.c'), 'dependencies': study_dep},
  'studios': {'sources': files('studios.c'), 'dependencies': study_dep},
  'verdict': {'sources': files('verdict.c')},
}

benchmarks += {'matching': {'sources': files('../../../bench/matching.c'), 'dependencies': study_dep}}
script_benchmarks += {'accuracy': files('../../../bench/accuracy.py')}
