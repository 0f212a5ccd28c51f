sources = files(
  'episode_words.c',
  'fault_words.c',
  'gaps.c',
  'json.c',
  'places.c',
  'report.c',
)
