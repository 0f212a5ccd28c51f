sources = files(
  'dependencies.c',
  'framework.c',
  'likeness.c',
  'retry.c',
  'subscription.c',
)
