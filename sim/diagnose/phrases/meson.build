sources = files(
  'phrase_book.c',
  'sieve.c',
  'template.c',
)
