sources = files(
  'figures.c',
  'study_report.c',
  'study_report_caveats.c',
  'study_report_json.c',
)
