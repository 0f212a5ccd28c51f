sources = files(
  'check.c',
  'compare.c',
  'hunt.c',
  'import.c',
  'list.c',
  'merge.c',
  'plan.c',
  'protocols.c',
  'run.c',
  'schema.c',
  'show.c',
  'sweep.c',
)
