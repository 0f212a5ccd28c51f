sources = files(
  'buffer.c',
  'commits.c',
  'driver.c',
  'heartbeat.c',
  'kip848.c',
  'leader.c',
  'membership.c',
  'poll_loop.c',
  'rebalance.c',
)
