sources = files(
  'plain.c',
  'syntax.c',
  'variables.c',
)
