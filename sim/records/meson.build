library_sources += files(
  'arrivals.c',
  'offset_set.c',
  'poisson.c',
  'work.c',
)
