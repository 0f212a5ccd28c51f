sources = files(
  'clocks.c',
  'evidence.c',
  'gather.c',
  'groups.c',
  'pods.c',
  'streams.c',
)
