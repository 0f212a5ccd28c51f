sources = files(
  'lineup.c',
  'trace.c',
)
