sources = files(
  'fix_test.c',
  'masked.c',
  'remedies.c',
  'side_effects.c',
  'sizing.c',
  'try_fixes.c',
  'verdicts.c',
  'wording.c',
)
