sources = files(
  'choice.c',
  'down.c',
  'plan.c',
  'present.c',
)
