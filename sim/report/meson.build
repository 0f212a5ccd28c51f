sources = files(
  'case_verdicts.c',
  'figures.c',
  'findings.c',
  'findings_caveats.c',
  'findings_json.c',
)
