orcc = [find_program('orcc'), '--include', 'glib.h', '--internal', '-o', '@OUTPUT@', '@INPUT@']

core_sources += files('bank.c', 'separable.c')
core_sources += custom_target(input: 'kernels.orc', output: 'kernels.h', command: [orcc, '--header'])
core_sources += custom_target(input: 'kernels.orc', output: 'kernels.c',
  command: [orcc, '--implementation'])

gabor_reference_sources = files('reference.c')
