sources = files(
  'handlers.c',
)
