sources = files(
  'page.c',
  'prose.c',
)
