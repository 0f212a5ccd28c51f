cli_sources = files(
  'command_list.c',
  'command_run.c',
  'command_show.c',
  'load.c',
  'main.c',
  'options.c',
  'progress.c',
)
