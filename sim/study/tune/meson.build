sources = files(
  'candidates.c',
  'goal.c',
  'long_window.c',
  'measure.c',
  'scenes.c',
  'search.c',
  'space.c',
  'tunable.c',
  'tunable_edits.c',
  'tune.c',
  'vetting.c',
)
