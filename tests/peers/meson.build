pip_install = [python, '-m', 'pip', 'install', '--quiet', '--upgrade',
  '--disable-pip-version-check', '--root-user-action=ignore', '--no-compile', '--only-binary=:all:',
  '--target', '@OUTPUT@', '-r', '@INPUT@']

# What the tests and benchmarks compare faceident with. tests/support/peers.py imports them.
peers = custom_target('peers',
  input: 'requirements.txt',
  output: 'packages',
  command: pip_install,
  build_by_default: false,
  console: true)

# For the redaction benchmark alone.
deface = custom_target('deface',
  input: 'deface.txt',
  output: 'deface',
  command: [pip_install, '--no-deps'],
  build_by_default: false,
  console: true)
