sources = files(
  'csv.c',
  'flag_secrets.c',
  'flag_text.c',
  'moved_faults.c',
  'outcome.c',
  'range.c',
  'run_queue.c',
  'runner.c',
  'sizing_rule.c',
  'steady.c',
  'tally.c',
  'variant.c',
)
