sources = files(
  'admit.c',
  'budget.c',
  'excerpt.c',
  'mark.c',
  'moments.c',
  'observer.c',
  'result.c',
  'stretches.c',
  'timeline.c',
)
