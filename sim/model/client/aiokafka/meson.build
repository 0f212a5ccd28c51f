sources = files(
  'aiokafka.c',
  'pitfalls.c',
  'family.c',
)
