scripts += {
  'examples': files('test_examples.py'),
  'installing': files('test_installing.py'),
}
