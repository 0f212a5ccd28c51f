sources = files(
  'aliases.c',
  'cast.c',
  'cues.c',
  'logged_settings.c',
  'match.c',
  'script.c',
  'seats.c',
  'staging.c',
  'ways.c',
)
