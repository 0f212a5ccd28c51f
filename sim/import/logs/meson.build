sources = files(
  'client_log.c',
  'collector.c',
  'kafka_version.c',
)
