sources = files(
  'secrets.c',
  'text.c',
)
