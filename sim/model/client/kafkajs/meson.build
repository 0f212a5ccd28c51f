sources = files(
  'kafkajs.c',
)
