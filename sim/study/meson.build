sources = files(
  'moved_faults.c',
  'outcome.c',
  'outcome_counts.c',
  'range.c',
  'retries.c',
  'run_queue.c',
  'runner.c',
  'sizing_rule.c',
  'steady.c',
  'tally.c',
  'trial.c',
  'variant.c',
)
