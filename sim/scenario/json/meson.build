sources = files(
  'json.c',
  'node.c',
  'node_value.c',
  'node_warning.c',
  'parse.c',
)
