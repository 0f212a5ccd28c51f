sources = files(
  'diagnose.c',
  'incident.c',
)
