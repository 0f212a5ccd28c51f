sources = files(
  'event_formats.c',
  'event_line.c',
  'field.c',
  'first_line.c',
  'last_line.c',
  'names.c',
  'trace_file.c',
)
