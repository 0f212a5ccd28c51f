sources = files(
  'burn_down.c',
  'canvas.c',
  'fonts.c',
  'gnuplot.c',
  'heat_map.c',
  'line_chart.c',
  'scale.c',
  'time_axis.c',
  'timeline.c',
  'timeline_curves.c',
  'timeline_marks.c',
  'timeline_panels.c',
)
