sources = files(
  'command.c',
  'imports.c',
  'load.c',
  'main.c',
  'options.c',
  'out.c',
  'print.c',
  'progress.c',
  'remake.c',
  'signals.c',
  'study.c',
  'study_job.c',
)
