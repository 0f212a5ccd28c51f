cli_tests = ['fast_forward', 'properties', 'catalogue', 'model', 'librdkafka', 'kubernetes', 'field_timings', 'fetch_limits', 'traffic', 'rate_csv', 'story', 'run', 'bad_input', 'project']

foreach name : cli_tests
  test(
    name,
    python,
    args: ['-B', files('test_@0@.py'.format(name))],
    env: program_environment,
    depends: [rebalsim, settings_page],
    suite: 'cli',
    timeout: 300,
  )
endforeach
