sources = files(
  'json.c',
  'node.c',
  'node_value.c',
  'parse.c',
)
