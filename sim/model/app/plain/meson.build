sources = files(
  'plain.c',
)
