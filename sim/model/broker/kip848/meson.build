sources = files(
  'members.c',
  'migration.c',
  'requests.c',
  'targets.c',
)
