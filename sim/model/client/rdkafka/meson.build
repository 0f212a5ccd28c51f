sources = files(
  'classic.c',
  'driver.c',
  'handover.c',
  'join.c',
  'kip848.c',
  'outbox.c',
  'queue.c',
  'route.c',
  'thread.c',
)
