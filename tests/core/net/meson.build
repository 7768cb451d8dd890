suites += {'weights': {'sources': files('weights.c')}}
