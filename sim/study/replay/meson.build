sources = files(
  'cure_edits.c',
  'cures.c',
  'replay.c',
)
