library_sources += files(
  'causes.c',
  'episodes.c',
  'lag.c',
  'ledger.c',
  'observer.c',
  'ownership.c',
  'timeline.c',
)
