library_sources += files(
  'cost.c',
  'run.c',
  'traffic_drops.c',
)
