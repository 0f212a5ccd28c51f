sources = files(
  'kafkajs.c',
  'pitfalls.c',
)
