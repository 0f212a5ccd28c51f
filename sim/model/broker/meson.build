sources = files(
  'cluster.c',
  'controller.c',
  'coordinator.c',
  'group.c',
  'offsets.c',
  'resting.c',
)
