sources = files(
  'clocks.c',
  'evidence.c',
  'gather.c',
  'groups.c',
  'pods.c',
  'quotes.c',
  'streams.c',
)
