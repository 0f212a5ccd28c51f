library_sources += files(
  'assign.c',
  'draft.c',
  'positional.c',
  'server.c',
  'sticky.c',
  'sticky_balance.c',
  'sticky_claims.c',
  'sticky_quotas.c',
)
