sources = files(
  'command_line.c',
  'page.c',
  'prose.c',
  'table.c',
)
