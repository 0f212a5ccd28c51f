sources = files(
  'acks.c',
  'batch_listener.c',
  'record_listener.c',
  'spring.c',
)
