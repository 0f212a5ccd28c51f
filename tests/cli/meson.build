cli_tests = []

foreach name : cli_tests
  test(
    name,
    python,
    args: ['-B', files('test_@0@.py'.format(name))],
    env: {'REBALSIM': rebalsim.full_path(), 'REBALSIM_SANITIZED': sanitized ? '1' : ''},
    depends: rebalsim,
    suite: 'cli',
    timeout: 300,
  )
endforeach
