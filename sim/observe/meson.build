sources = files(
  'admit.c',
  'budget.c',
  'moments.c',
  'observer.c',
  'result.c',
  'stretches.c',
  'timeline.c',
)
