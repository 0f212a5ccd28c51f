sources = files(
  'examples.c',
  'pasted_line.c',
)
