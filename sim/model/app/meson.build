sources = files(
  'app.c',
  'batch_work.c',
  'disturbances.c',
  'fleet.c',
  'process.c',
)
