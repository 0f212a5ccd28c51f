sources = files(
  'assemble.c',
  'assume.c',
  'configuration.c',
  'file_kinds.c',
  'fix.c',
  'import.c',
  'loop.c',
)
