sources = files(
  'audit.c',
  'bench.c',
  'cases.c',
  'finding.c',
  'margins.c',
  'play.c',
  'verdicts.c',
)
