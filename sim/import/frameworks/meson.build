sources = files(
  'binding_container.c',
  'choose.c',
  'cloud_stream.c',
  'keys.c',
  'micronaut.c',
  'missed.c',
  'own_prefix.c',
  'smallrye.c',
  'table.c',
  'take.c',
)
