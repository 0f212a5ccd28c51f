sources = files(
  'beats.c',
  'calls.c',
  'client.c',
  'commit_folding.c',
  'directory.c',
  'fetches.c',
  'holdings.c',
  'idle_fetches.c',
  'joining.c',
  'positions.c',
  'rest.c',
  'skip.c',
)
