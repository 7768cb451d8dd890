suites += {'gabor': {'sources': [files('bank.c'), gabor_reference_sources]}}
benchmarks += {'gabor': {'sources': files('../../bench/gabor.c')}}
