sources = files(
  'harm.c',
  'hidden.c',
  'json_line.c',
  'measures.c',
  'places.c',
  'proof.c',
  'remedies.c',
  'sizing.c',
)
