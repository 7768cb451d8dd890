suites += {'gabor': {'sources': [files('bank.c'), gabor_reference_sources]}}
