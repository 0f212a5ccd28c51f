sources = files(
  'describe.c',
  'members.c',
  'rows.c',
  'times.c',
  'topics.c',
)
