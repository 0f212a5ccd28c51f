sources = files(
  'aiokafka.c',
  'pitfalls.c',
)
