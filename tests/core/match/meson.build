suites += {'union': {'sources': files('union.c')}}
subdir('fused')
