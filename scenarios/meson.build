catalogue = files(
  'sticky-duplicate.json',
)

catalogue_source = custom_target(
  input: catalogue,
  output: 'catalogue.c',
  command: [find_program('../scripts/embed-catalogue'), '@OUTPUT@', '@INPUT@'],
)
