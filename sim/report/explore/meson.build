sources = files(
  'columns.c',
  'curves.c',
  'data.c',
  'explorer.c',
)
