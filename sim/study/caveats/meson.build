sources = files(
  'batch_fill.c',
  'caveats.c',
  'missed_faults.c',
  'missed_peaks.c',
  'rare_work.c',
)
