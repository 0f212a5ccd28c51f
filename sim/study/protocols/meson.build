sources = files(
  'entry_notes.c',
  'options.c',
  'protocols.c',
  'releases.c',
  'standing.c',
)
