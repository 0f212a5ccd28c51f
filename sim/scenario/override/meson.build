sources = files(
  'default.c',
  'override.c',
  'value.c',
)
