sources = files(
  'exchange.c',
  'model.c',
  'network.c',
)
