sources = files(
  'deliver.c',
  'folder.c',
)
