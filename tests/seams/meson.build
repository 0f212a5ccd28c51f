# This program defines lists of its own, and so is linked with those instead of the simulator's.
seams = executable('seams', 'main.c', 'test_loop.c', 'toy_loop.c', dependencies: simulator)
test('seams', seams, suite: 'unit', protocol: 'tap')
