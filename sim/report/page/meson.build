sources = files(
  'page.c',
  'prose.c',
  'table.c',
)
