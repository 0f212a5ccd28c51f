sources = files(
  'pool.c',
  'work_queue.c',
  'workers.c',
)
