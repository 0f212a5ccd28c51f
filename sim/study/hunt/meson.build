sources = files(
  'aim.c',
  'attempt.c',
  'baseline.c',
  'hunt.c',
  'schedule.c',
  'search.c',
  'shrink.c',
  'shrink_faults.c',
  'shrink_group.c',
  'shrink_times.c',
)
