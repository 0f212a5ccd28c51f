sources = files(
  'app.c',
  'batch_work.c',
  'disturbances.c',
  'failures.c',
  'fleet.c',
  'held_batch.c',
  'loop.c',
  'process.c',
  'stretch.c',
)
