sources = files(
  'habits.c',
  'rejoins.c',
)
