sources = files(
  'ages.c',
  'assumptions.c',
  'commit_flow.c',
  'duty.c',
  'fast_forward.c',
  'pauses.c',
  'rare_draws.c',
  'samples.c',
  'skipping.c',
  'steady_state.c',
  'sums.c',
  'tails.c',
)
