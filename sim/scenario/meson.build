sources = files(
  'assumed.c',
  'document.c',
  'in_force.c',
  'notes.c',
  'scenario.c',
  'work_estimate.c',
)
