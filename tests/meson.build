sanitized = get_option('b_sanitize') != 'none'

# The optimised build takes long to link a second copy of the model, so there it is built only on request.
count_records = executable('count-records', 'cli/count_records.c', dependencies: simulator, build_by_default: sanitized)

subdir('unit')
subdir('seams')
subdir('conformance')
subdir('import')
subdir('fuzz')

program_environment = {
  'REBALSIM': rebalsim.full_path(),
  'REBALSIM_SANITIZED': sanitized ? '1' : '',
  'PYTHONPATH': meson.current_source_dir() / 'cli',
}

# Debian's validator of JSON schemas is installed for the system's Python, which need not be the first on the PATH.
system_python = find_program('/usr/bin/python3', 'python3')

# These take longest, and start first so that no core waits for them at the end.
longest = ['fast_forward', 'pinned', 'properties', 'docs', 'sweep_folder', 'traces']

# Every test_*.py of these folders is a test of the program. A new one is found when the build is next configured.
list_tests = 'import glob, sys; print(*sorted(glob.glob("test_*.py", root_dir=sys.argv[1])))'
foreach suite : ['cli', 'studies', 'import', 'protocol', 'conformance']
  foreach file : run_command(python, '-c', list_tests, meson.current_source_dir() / suite, check: true).stdout().split()
    name = file.substring(5, -3)
    test(
      name,
      system_python,
      args: ['-B', files(suite / file)],
      env: program_environment,
      depends: [rebalsim, settings_page, man_page, completion, list_records, sanitized ? count_records : []],
      suite: suite,
      priority: name in longest ? 1 : 0,
      timeout: 300,
    )
  endforeach
endforeach
