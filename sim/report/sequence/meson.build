sources = files(
  'diagram.c',
  'mermaid.c',
  'notes.c',
  'report.c',
  'sequence.c',
  'svg.c',
)
