sources = files(
  'admit.c',
  'moments.c',
  'observer.c',
  'result.c',
  'timeline.c',
)
