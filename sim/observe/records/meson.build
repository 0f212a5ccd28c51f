sources = files(
  'lag.c',
  'ledger.c',
  'series.c',
  'spell_list.c',
  'spells.c',
  'swings.c',
  'usual_wait.c',
)
