sources = files(
  'loops.c',
)
