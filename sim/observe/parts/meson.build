sources = files(
  'causes.c',
  'counts.c',
  'episodes.c',
  'mishaps.c',
  'operations.c',
  'ownership.c',
  'recovery.c',
  'shares.c',
  'states.c',
)
