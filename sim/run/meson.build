sources = files(
  'arrival_maps.c',
  'cost.c',
  'cost_consumer.c',
  'cost_events.c',
  'cost_polls.c',
  'cost_retries.c',
  'leeway.c',
  'races.c',
  'run.c',
  'scenario_lineup.c',
  'targets.c',
  'traffic_drops.c',
)
