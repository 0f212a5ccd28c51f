sources = files(
  'csv_cell.c',
  'distribution.c',
  'engine.c',
  'failure.c',
  'histogram.c',
  'input_files.c',
  'random.c',
  'text_file.c',
  'units.c',
  'visible.c',
)
