sanitized = get_option('b_sanitize') != 'none'
program_environment = {
  'REBALSIM': rebalsim.full_path(),
  'REBALSIM_SANITIZED': sanitized ? '1' : '',
  'PYTHONPATH': meson.current_source_dir() / 'cli',
}

# The optimised build takes long to link a second copy of the model, so there it is built only on request.
executable('count-records', 'cli/count_records.c', dependencies: simulator, build_by_default: sanitized)

subdir('unit')
subdir('seams')
subdir('cli')
subdir('studies')
subdir('conformance')
subdir('import')
subdir('fuzz')

test('protocol', python, args: ['-B', files('protocol/test_traces.py')], env: program_environment, depends: rebalsim)
