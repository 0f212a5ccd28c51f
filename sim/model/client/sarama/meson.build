sources = files(
  'pitfalls.c',
  'sarama.c',
)
