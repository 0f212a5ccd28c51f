sources = files(
  'calibration.c',
  'candidates.c',
  'descent.c',
  'measured.c',
  'unknown.c',
)
