sources = files(
  'families.c',
)
