sources = files(
  'classic_members.c',
  'kip848.c',
  'members.c',
  'migration.c',
  'patterns.c',
  'requests.c',
  'state.c',
  'targets.c',
)
