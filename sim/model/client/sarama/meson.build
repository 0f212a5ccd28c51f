sources = files(
  'pitfalls.c',
  'sarama.c',
  'family.c',
)
