sources = files(
  'attempts.c',
  'dependency.c',
  'exchange.c',
  'jitter.c',
  'link.c',
  'model.c',
  'network.c',
  'race_watch.c',
)
