sources = files(
  'assignor.c',
  'behaviour.c',
  'java_hash.c',
  'messages.c',
  'partitions.c',
  'protocol.c',
  'release.c',
  'settings.c',
  'settings_rdkafka.c',
  'settings_table.c',
  'subscription.c',
)
