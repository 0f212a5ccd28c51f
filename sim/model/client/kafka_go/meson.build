sources = files(
  'kafka_go.c',
)
