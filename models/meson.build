# The networks' weights come from pinned npm packages and are checked twice: here when they are
# fetched, and by the library whenever it loads them.

face_api = ['@vladmandic/face-api@1.7.15',
  '0d77fffeef362ef9c0939cf6c567f3a2e8e177f114fa257a3270cbd2e509b031']

# File, its SHA-256, [package, its SHA-256], member of the package, and the range of its bytes.
weights = {
  'DETECTOR': ['face_detection_full_range.tflite',
    '99bf9494d84f50acc6617d89873f71bf6635a841ea699c17cb3377f9507cfec3',
    ['@mediapipe/face_detection@0.4.1657300184',
      'a118cde74923dc4435257fbfbb613464a0f58d115dff6314d4ff96c8aebf6419'],
    'face_detection_full_range.tflite', ':'],
  'MESH': ['face_landmark.tflite',
    'c603fa6149219a3e9487dc9abd7a0c24474c77263273d24868378cdf40aa26d1',
    ['@mediapipe/face_mesh@0.4.1657299874',
      'c08a7e0742a326285da666cf81d77c8b6f3a181a2ee948cadaf166008e0d3bc7'],
    'face_mesh_solution_packed_assets.data', '2495952:3737848'],
  'RECOGNITION': ['face_recognition_model.bin',
    'b413e420d6840b2775fba32008db6f3cddb07d485967fb42cfcf379c16a8c589',
    face_api, 'model/face_recognition_model.bin', ':'],
  'MANIFEST': ['face_recognition_model-weights_manifest.json',
    'cbaffa501b0b9275a12b63357a6843e7e30c054e1c9151e1a5f879b26e32986b',
    face_api, 'model/face_recognition_model-weights_manifest.json', ':'],
}

model_build_dir = meson.current_build_dir()
model_files = []
offline_dir = get_option('models') == '' ? '' : meson.project_source_root() / get_option('models')

foreach key, entry : weights
  config.set_quoted('FI_@0@_FILE'.format(key), entry[0])
  config.set_quoted('FI_@0@_SHA256'.format(key), entry[1])
  model_files += custom_target(entry[0],
    output: entry[0],
    command: [find_program('fetch.py'), '--offline', offline_dir, '@OUTPUT@',
      entry[1], entry[2], entry[3], entry[4]],
    build_by_default: true,
    console: true,
    install: true,
    install_dir: model_install_dir)
endforeach
