sources = files(
  'checksums.c',
  'dir.c',
  'names.c',
  'recognition.c',
  'shapes.c',
)
