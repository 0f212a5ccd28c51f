sources = files(
  'arrivals.c',
  'curve.c',
  'curve_draft.c',
  'offset_set.c',
  'poisson.c',
  'traffic.c',
  'work.c',
)
