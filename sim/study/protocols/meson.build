sources = files(
  'entry_notes.c',
  'options.c',
  'protocols.c',
  'side_effects.c',
  'standing.c',
)
