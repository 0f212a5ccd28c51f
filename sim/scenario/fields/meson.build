sources = files(
  'autoscale.c',
  'consumer.c',
  'distribution.c',
  'event.c',
  'fields.c',
  'lookup.c',
  'topic.c',
)
