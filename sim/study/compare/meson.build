sources = files(
  'cases.c',
  'compare.c',
)
