# What the tests and benchmarks compare faceident with. tests/support/peers.py imports them.
peers = custom_target('peers',
  input: 'requirements.txt',
  output: 'packages',
  command: [python, '-m', 'pip', 'install', '--quiet', '--upgrade', '--disable-pip-version-check',
    '--root-user-action=ignore', '--no-compile', '--only-binary=:all:', '--target', '@OUTPUT@',
    '-r', '@INPUT@'],
  build_by_default: false,
  console: true)
