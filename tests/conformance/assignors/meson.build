simulated_assignors = executable('simulated-assignors', 'simulated.c', dependencies: simulator)

test(
  'assignor_vectors',
  python,
  args: ['-B', files('test_vectors.py'), simulated_assignors],
  env: {'PYTHONPATH': meson.current_source_dir() / '..'},
  suite: 'unit',
)
