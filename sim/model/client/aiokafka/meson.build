sources = files(
  'aiokafka.c',
)
