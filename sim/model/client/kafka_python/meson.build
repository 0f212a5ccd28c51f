sources = files(
  'kafka_python.c',
)
