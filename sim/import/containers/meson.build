sources = files(
  'candidates.c',
  'field_homes.c',
  'go_duration.c',
  'named_files.c',
  'signs.c',
  'topic_sizes.c',
)
