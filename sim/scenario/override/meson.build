sources = files(
  'apply.c',
  'default.c',
  'derive.c',
  'override.c',
  'scale.c',
  'value.c',
  'written.c',
)
