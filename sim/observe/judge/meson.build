sources = files(
  'flapping.c',
  'guarantees.c',
  'keeping_up.c',
  'verdict.c',
)
