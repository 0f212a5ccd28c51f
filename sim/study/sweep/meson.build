sources = files(
  'axis.c',
  'folder.c',
  'manifest.c',
  'outcome_reader.c',
  'points.c',
  'rejudge.c',
  'runs_file.c',
  'shards.c',
  'sweep.c',
)
