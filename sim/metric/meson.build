sources = files(
  'metric.c',
)
