sources = files(
  'interpolation.c',
  'lifecycle.c',
  'other_files.c',
  'project.c',
  'service.c',
)
