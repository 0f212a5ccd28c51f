sources = files(
  'assemble.c',
  'assume.c',
  'facts.c',
  'fix.c',
  'form.c',
  'import.c',
  'secrets.c',
  'version.c',
)
