suites += {'covers': {'sources': files('covers.c')}}
