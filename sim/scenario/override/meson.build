sources = files(
  'apply.c',
  'default.c',
  'derive.c',
  'override.c',
  'present.c',
  'scale.c',
  'value.c',
  'written.c',
)
