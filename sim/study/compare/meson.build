sources = files(
  'compare.c',
)
