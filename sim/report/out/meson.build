sources = files(
  'dir.c',
  'names.c',
  'record.c',
  'shapes.c',
  'unrecorded.c',
)
