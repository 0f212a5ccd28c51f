sources = files(
  'log.c',
  'pauses.c',
  'stamps.c',
)
