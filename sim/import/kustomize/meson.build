sources = files(
  'build.c',
  'patch.c',
)
