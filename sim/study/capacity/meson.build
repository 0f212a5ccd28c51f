sources = files(
  'busiest.c',
  'conditions.c',
  'evidence.c',
  'growth.c',
  'obstacle.c',
  'probe.c',
  'review.c',
  'searches.c',
  'service.c',
  'situation.c',
)
