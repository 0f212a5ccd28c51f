# This program defines lists of its own, and so is linked with those instead of the simulator's.
seams = executable(
  'seams',
  files('main.c', 'test_family.c', 'test_loop.c', 'toy_driver.c', 'toy_family.c', 'toy_loop.c'),
  dependencies: simulator,
  override_options: ['unity=off'],
)
test('seams', seams, suite: 'unit', protocol: 'tap')
