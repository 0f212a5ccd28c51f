sources = files(
  'family.c',
  'pitfalls.c',
)
