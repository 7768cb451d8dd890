scripts += {
  'examples': files('test_examples.py'),
  'installing': files('test_installing.py'),
  'tally': files('test_tally.py'),
}
