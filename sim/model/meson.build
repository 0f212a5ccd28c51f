sources = files(
  'attempts.c',
  'exchange.c',
  'model.c',
  'network.c',
)
