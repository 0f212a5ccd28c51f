simulated_defaults = executable('simulated-defaults', 'simulated.c', dependencies: simulator)

test(
  'defaults',
  python,
  args: ['-B', files('test_defaults.py'), simulated_defaults],
  env: {'PYTHONPATH': meson.current_source_dir() / '..'},
  suite: 'unit',
)
