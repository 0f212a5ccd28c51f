sources = files(
  'causes.c',
  'counts.c',
  'episodes.c',
  'failures.c',
  'marking.c',
  'mishaps.c',
  'operations.c',
  'ownership.c',
  'recovery.c',
  'shares.c',
  'states.c',
)
