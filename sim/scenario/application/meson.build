sources = files(
  'dependencies.c',
  'framework.c',
  'likeness.c',
  'processing.c',
  'retry.c',
  'subscription.c',
)
