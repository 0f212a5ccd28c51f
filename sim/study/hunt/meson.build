sources = files(
  'aim.c',
  'baseline.c',
  'hunt.c',
  'schedule.c',
  'schedule_run.c',
  'search.c',
  'shrink.c',
  'shrink_faults.c',
  'shrink_group.c',
  'shrink_times.c',
)
