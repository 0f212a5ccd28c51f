sources = files(
  'ignored_keys.c',
  'lookup.c',
  'other_groups.c',
  'placeholders.c',
  'property.c',
  'roles.c',
  'setting.c',
  'sources.c',
  'value.c',
)
