sources = files(
  'attempts.c',
  'dependency.c',
  'exchange.c',
  'model.c',
  'network.c',
)
