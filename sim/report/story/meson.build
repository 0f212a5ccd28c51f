sources = files(
  'causes.c',
  'ending.c',
  'episodes.c',
  'errors.c',
  'group_findings.c',
  'incidents.c',
  'operations.c',
  'passage.c',
  'record_findings.c',
  'story.c',
  'verdict.c',
)
