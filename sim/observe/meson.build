sources = files(
  'causes.c',
  'episodes.c',
  'mishaps.c',
  'moments.c',
  'observer.c',
  'operations.c',
  'ownership.c',
  'recovery.c',
  'shares.c',
  'states.c',
  'timeline.c',
)
