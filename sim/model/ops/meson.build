sources = files(
  'autoscaler.c',
  'faults.c',
  'hpa.c',
  'nodes.c',
  'pod.c',
  'reconcile.c',
  'rollout.c',
  'scaling.c',
  'script.c',
  'workload.c',
)
