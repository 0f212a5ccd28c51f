sources = files(
  'metric.c',
  'promise.c',
)
