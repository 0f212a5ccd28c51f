sources = files(
  'assumed.c',
  'consumer_spec.c',
  'document.c',
  'in_force.c',
  'scenario.c',
  'secrets.c',
  'work_estimate.c',
)
