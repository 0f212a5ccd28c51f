sources = files(
  'listing.c',
  'read.c',
)
