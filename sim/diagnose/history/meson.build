sources = files(
  'id_matching.c',
  'member_ids.c',
  'members.c',
  'rounds.c',
  'topics.c',
  'triggers.c',
)
