sources = files(
  'family.c',
  'lines.c',
  'pitfalls.c',
)
