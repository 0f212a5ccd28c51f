sources = files(
  'argo.c',
  'autoscaler.c',
  'command_line.c',
  'container.c',
  'deploy.c',
  'environment.c',
  'hpa.c',
  'keda.c',
  'manifest.c',
  'mounts.c',
  'read.c',
  'strimzi.c',
)
