sources = files(
  'client_log.c',
  'gc_lines.c',
  'gc_log.c',
  'gc_model.c',
  'gc_stamps.c',
)
