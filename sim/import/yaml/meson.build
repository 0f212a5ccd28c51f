sources = files(
  'read.c',
  'tree.c',
)
