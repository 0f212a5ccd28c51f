sources = files(
  'describe.c',
  'members.c',
  'rows.c',
  'topics.c',
)
