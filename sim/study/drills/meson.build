sources = files(
  'drill.c',
  'strains.c',
  'work_sizes.c',
)
