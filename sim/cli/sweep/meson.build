sources = files(
  'findings.c',
  'folder.c',
)
