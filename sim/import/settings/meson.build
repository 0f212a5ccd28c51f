sources = files(
  'command_line.c',
  'ignored_keys.c',
  'lookup.c',
  'other_groups.c',
  'placeholders.c',
  'plain.c',
  'properties.c',
  'setting.c',
  'sources.c',
  'value.c',
)
