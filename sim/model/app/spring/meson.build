sources = files(
  'acks.c',
  'batch_listener.c',
  'behaviour.c',
  'record_listener.c',
  'spring.c',
)
