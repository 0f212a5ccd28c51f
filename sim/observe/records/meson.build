sources = files(
  'accountant.c',
  'blockages.c',
  'lag.c',
  'ledger.c',
  'loads.c',
  'spell_list.c',
  'spells.c',
  'swings.c',
  'time_series.c',
  'total_rate.c',
  'usual_wait.c',
)
