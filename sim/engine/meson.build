library_sources += files(
  'distribution.c',
  'engine.c',
  'failure.c',
  'histogram.c',
  'random.c',
  'units.c',
)
