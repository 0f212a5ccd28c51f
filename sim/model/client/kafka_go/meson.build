sources = files(
  'kafka_go.c',
  'pitfalls.c',
  'family.c',
)
