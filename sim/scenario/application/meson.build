sources = files(
  'dependencies.c',
  'framework.c',
  'retry.c',
  'subscription.c',
)
