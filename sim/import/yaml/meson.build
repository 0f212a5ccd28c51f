sources = files(
  'load.c',
  'read.c',
  'tree.c',
)
