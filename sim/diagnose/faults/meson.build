sources = files(
  'absence.c',
  'changes.c',
  'clashes.c',
  'conclusion.c',
  'coordinator.c',
  'departures.c',
  'faults.c',
  'gc_pauses.c',
  'suspects.c',
)
