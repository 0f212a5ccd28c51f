sources = files(
  'franz_go.c',
  'pitfalls.c',
  'family.c',
)
