sources = files(
  'cells.c',
  'choice.c',
  'counter.c',
  'layout.c',
  'names.c',
  'points.c',
  'prometheus.c',
  'rows.c',
  'series.c',
  'settle.c',
  'times.c',
  'unit.c',
)
