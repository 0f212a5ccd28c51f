sources = files(
  'folder.c',
  'json.c',
  'report.c',
  'sarif.c',
)
