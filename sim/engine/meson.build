sources = files(
  'csv_cell.c',
  'dates.c',
  'distribution.c',
  'engine.c',
  'failure.c',
  'histogram.c',
  'input_files.c',
  'random.c',
  'text.c',
  'text_file.c',
  'units.c',
  'visible.c',
)
