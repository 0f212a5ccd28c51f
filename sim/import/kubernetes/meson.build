sources = files(
  'command_line.c',
  'container.c',
  'deploy.c',
  'environment.c',
  'keda.c',
  'keda_behavior.c',
  'manifest.c',
  'mounts.c',
  'read.c',
)
