sources = files(
  'deployments.c',
  'pairing.c',
  'parsed_yaml.c',
  'paths.c',
  'search.c',
  'services.c',
  'settings_sets.c',
  'team_file.c',
  'tree.c',
)
