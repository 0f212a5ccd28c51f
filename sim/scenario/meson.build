sources = files(
  'assumed.c',
  'document.c',
  'in_force.c',
  'scenario.c',
  'secrets.c',
  'work_estimate.c',
)
