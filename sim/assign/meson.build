sources = files(
  'assign.c',
  'draft.c',
  'positional.c',
  'sticky.c',
  'sticky_balance.c',
  'sticky_chains.c',
  'sticky_claims.c',
  'sticky_optimal.c',
  'sticky_quotas.c',
  'sticky_walks.c',
  'uniform.c',
  'uniform_unequal.c',
)
