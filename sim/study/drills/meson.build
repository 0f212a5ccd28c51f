sources = files(
  'draft.c',
  'drill.c',
  'failing.c',
  'faults.c',
  'pods.c',
  'probes.c',
  'sizes.c',
)
