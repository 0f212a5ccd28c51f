sources = files(
  'folder.c',
  'team.c',
)
