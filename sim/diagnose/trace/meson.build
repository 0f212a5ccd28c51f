sources = files(
  'drafts.c',
  'life_drafts.c',
  'logged_lineup.c',
  'logged_trace.c',
)
