library_sources += files(
  'causes.c',
  'episodes.c',
  'lag.c',
  'ledger.c',
  'observer.c',
  'operations.c',
  'ownership.c',
  'timeline.c',
)
