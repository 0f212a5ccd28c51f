library_sources += files(
  'causes.c',
  'episodes.c',
  'flapping.c',
  'guarantees.c',
  'lag.c',
  'ledger.c',
  'moments.c',
  'observer.c',
  'operations.c',
  'ownership.c',
  'recovery.c',
  'timeline.c',
)
