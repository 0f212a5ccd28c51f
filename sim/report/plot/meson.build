sources = files(
  'burn_down.c',
  'canvas.c',
  'fonts.c',
  'gnuplot.c',
  'heat_map.c',
  'line_chart.c',
  'scale.c',
  'timeline.c',
  'timeline_curves.c',
  'timeline_panels.c',
)
