library_sources += files(
  'cost.c',
  'run.c',
)
