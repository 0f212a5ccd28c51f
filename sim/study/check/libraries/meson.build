sources = files(
  'broker_crashes.c',
  'habits.c',
  'rejoins.c',
)
