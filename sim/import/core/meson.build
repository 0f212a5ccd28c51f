sources = files(
  'facts.c',
  'files.c',
  'names.c',
  'notes.c',
  'origin.c',
  'pattern.c',
  'state.c',
  'topics.c',
)
