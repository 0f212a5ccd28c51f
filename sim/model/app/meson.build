sources = files(
  'app.c',
  'batch_work.c',
  'disturbances.c',
  'fleet.c',
  'loop.c',
  'process.c',
)
