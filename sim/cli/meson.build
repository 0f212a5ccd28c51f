sources = files(
  'imports.c',
  'load.c',
  'main.c',
  'options.c',
  'out.c',
  'progress.c',
  'remake.c',
  'signals.c',
  'study.c',
  'study_job.c',
  'sweep_findings.c',
  'sweep_folder.c',
)
