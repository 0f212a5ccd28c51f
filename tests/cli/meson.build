cli_tests = ['fast_forward', 'pinned', 'properties', 'catalogue', 'model', 'librdkafka', 'kubernetes', 'combinations', 'field_timings', 'fetch_limits', 'traffic', 'rate_csv', 'story', 'check', 'run', 'bad_input', 'limits', 'failed_writes', 'help', 'interface', 'project', 'docs', 'out_folder', 'users_text', 'rate_exports', 'verdict', 'autoscaler', 'percentiles', 'agreement', 'cost', 'queues', 'targets', 'check_fixes', 'results', 'check_causes', 'check_drills', 'check_findings', 'check_verdicts', 'seams']

foreach name : cli_tests
  test(
    name,
    python,
    args: ['-B', files('test_@0@.py'.format(name))],
    env: program_environment,
    depends: [rebalsim, settings_page, man_page, completion],
    suite: 'cli',
    timeout: 300,
  )
endforeach

# Debian's validator is installed for the system's Python, which need not be the first on the PATH.
system_python = find_program('/usr/bin/python3', 'python3')
test('schema', system_python, args: ['-B', files('test_schema.py')], env: program_environment, depends: rebalsim, suite: 'cli', timeout: 300)
