sources = files(
  'franz_go.c',
)
