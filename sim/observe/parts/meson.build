sources = files(
  'causes.c',
  'counts.c',
  'episodes.c',
  'failures.c',
  'mishaps.c',
  'operations.c',
  'ownership.c',
  'recovery.c',
  'shares.c',
  'states.c',
)
