library_sources = []
foreach layer : ['engine', 'kafka', 'records', 'scenario', 'trace', 'assign', 'model', 'observe', 'run', 'import', 'study', 'report']
  subdir(layer)
endforeach
subdir('cli')

simulator = declare_dependency(
  link_with: static_library('sim', library_sources, catalogue_source, dependencies: libraries),
  include_directories: include_directories('.'),
  dependencies: libraries,
)
