sources = files(
  'kafka_python.c',
  'pitfalls.c',
  'family.c',
)
