sources = files(
  'aliases.c',
  'cast.c',
  'cues.c',
  'cure_edits.c',
  'cures.c',
  'logged_settings.c',
  'match.c',
  'replay.c',
  'script.c',
  'seats.c',
  'staging.c',
  'ways.c',
)
