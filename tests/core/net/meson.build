suites += {
  'net-kernels': {'sources': [files('kernels.c'), kernel_sources]},
  'net-models': {'sources': files('models.c')},
}

executable('run-network', '../../support/run-network.c', dependencies: core_dep)
scripts += {'net-onnx': files('test_onnx.py'), 'net-fetch': files('test_fetch.py')}
script_benchmarks += {'networks': files('../../bench/networks.py')}
