sources = files(
  'batch_fill.c',
  'caveats.c',
  'misfires.c',
  'missed_peaks.c',
  'rare_work.c',
)
