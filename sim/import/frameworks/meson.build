sources = files(
  'choose.c',
  'keys.c',
  'smallrye.c',
  'table.c',
  'take.c',
)
