scripts += {
  'tool-enroll': files('test_enroll.py'),
  'tool-gallery': files('test_gallery.py'),
  'tool-mishaps': files('test_mishaps.py'),
}
