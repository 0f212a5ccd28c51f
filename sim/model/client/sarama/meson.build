sources = files(
  'sarama.c',
)
