# These link only with clang. scripts/fuzz builds them.
foreach name : ['scenario', 'rates', 'lag', 'folder', 'import', 'syntax', 'team', 'logs']
  executable(
    'fuzz_' + name,
    'fuzz_@0@.c'.format(name),
    dependencies: simulator,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
