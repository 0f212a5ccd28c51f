sources = files(
  'checks.c',
  'guarantees.c',
  'judge.c',
  'verdict.c',
)
