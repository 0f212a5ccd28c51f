sources = files(
  'options.c',
  'protocols.c',
  'releases.c',
  'standing.c',
)
