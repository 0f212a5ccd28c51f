sources = files(
  'nodes.c',
  'who.c',
)
