sources = files(
  'cluster.c',
  'group.c',
  'offsets.c',
)
