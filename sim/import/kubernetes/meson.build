sources = files(
  'container.c',
  'deploy.c',
  'environment.c',
  'keda.c',
  'keda_behavior.c',
  'manifest.c',
  'mounts.c',
)
