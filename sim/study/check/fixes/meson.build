sources = files(
  'fix_test.c',
  'masked.c',
  'remedies.c',
  'side_effects.c',
  'sizing.c',
  'trials.c',
  'wording.c',
)
