library_sources += files(
  'checks.c',
  'gnuplot.c',
  'out_dir.c',
  'prose.c',
  'story.c',
  'story_causes.c',
  'story_episodes.c',
  'story_errors.c',
  'story_verdict.c',
  'summary.c',
  'timeline_plot.c',
  'trace_text.c',
)
