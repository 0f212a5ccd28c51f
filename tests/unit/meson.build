foreach name : ['engine', 'random', 'records', 'curve', 'kafka', 'assign', 'dates', 'study', 'saved_trace', 'run_list', 'stretches']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: simulator), suite: 'unit', protocol: 'tap')
endforeach
