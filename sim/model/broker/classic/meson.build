sources = files(
  'join.c',
  'members.c',
  'rebalance.c',
  'session.c',
  'store.c',
  'sync.c',
)
