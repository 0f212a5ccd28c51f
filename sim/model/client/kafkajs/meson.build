sources = files(
  'kafkajs.c',
  'pitfalls.c',
  'family.c',
)
