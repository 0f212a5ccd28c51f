sources = files(
  'causes.c',
  'ending.c',
  'episodes.c',
  'errors.c',
  'operations.c',
  'story.c',
  'verdict.c',
)
