sources = files(
  'calls.c',
  'client.c',
  'commit_folding.c',
  'directory.c',
  'fetches.c',
  'holdings.c',
  'joining.c',
  'positions.c',
  'skip.c',
)
