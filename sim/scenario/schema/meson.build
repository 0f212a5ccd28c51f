sources = files(
  'config.c',
  'fields.c',
  'schema.c',
)
