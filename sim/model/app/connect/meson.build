sources = files(
  'connect.c',
)
