sources = files(
  'figures.c',
  'findings.c',
  'findings_caveats.c',
  'findings_json.c',
)
