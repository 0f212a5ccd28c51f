sources = files(
  'draft.c',
  'drill.c',
  'faults.c',
  'pods.c',
  'probes.c',
  'sizes.c',
)
