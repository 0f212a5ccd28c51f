library_sources += files(
  'trace.c',
)
