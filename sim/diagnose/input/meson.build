sources = files(
  'fields.c',
  'log_files.c',
  'record_reader.c',
  'stamps.c',
  'unwrap.c',
)
