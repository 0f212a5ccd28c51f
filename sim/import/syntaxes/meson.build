sources = files(
  'hocon.c',
  'hocon_values.c',
  'json.c',
  'nested.c',
  'pipeline.c',
  'scanner.c',
  'toml.c',
)
