sources = files(
  'classic.c',
  'join.c',
  'members.c',
  'rebalance.c',
  'session.c',
  'state.c',
  'sync.c',
)
