library_sources += files(
  'csv_cell.c',
  'distribution.c',
  'engine.c',
  'failure.c',
  'histogram.c',
  'random.c',
  'units.c',
)
