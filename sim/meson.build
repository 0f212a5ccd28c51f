# Each folder is a room, whose meson.build lists its sources. A room is compiled as one unit, which reads GLib's headers
# once for all its files. So two files of a room cannot give their private functions or types the same name.
rooms = [
  'assign',
  'cli',
  'cli/commands',
  'cli/sweep',
  'engine',
  'import',
  'import/compose',
  'import/containers',
  'import/core',
  'import/describe',
  'import/frameworks',
  'import/gc',
  'import/kubernetes',
  'import/kustomize',
  'import/logs',
  'import/platforms',
  'import/properties',
  'import/repository',
  'import/settings',
  'import/spring',
  'import/syntaxes',
  'import/workloads',
  'import/yaml',
  'kafka',
  'metric',
  'model',
  'model/app',
  'model/app/connect',
  'model/app/handlers',
  'model/app/loops',
  'model/app/plain',
  'model/app/spring',
  'model/app/workers',
  'model/broker',
  'model/broker/classic',
  'model/broker/kip848',
  'model/client',
  'model/client/aiokafka',
  'model/client/families',
  'model/client/franz_go',
  'model/client/generic',
  'model/client/java',
  'model/client/kafka_go',
  'model/client/kafka_python',
  'model/client/kafkajs',
  'model/client/rdkafka',
  'model/client/sarama',
  'model/fast_forward',
  'model/ops',
  'observe',
  'observe/judge',
  'observe/parts',
  'observe/records',
  'observe/saved',
  'records',
  'report',
  'report/capacity',
  'report/check',
  'report/compare',
  'report/hunt',
  'report/out',
  'report/page',
  'report/plan',
  'report/plot',
  'report/protocols',
  'report/run',
  'report/story',
  'report/sweep',
  'report/tune',
  'run',
  'scenario',
  'scenario/application',
  'scenario/faults',
  'scenario/fields',
  'scenario/json',
  'scenario/override',
  'scenario/rates',
  'scenario/read',
  'scenario/schema',
  'study',
  'study/capacity',
  'study/caveats',
  'study/check',
  'study/check/fixes',
  'study/check/folder',
  'study/check/libraries',
  'study/check/retries',
  'study/check/rules',
  'study/compare',
  'study/drills',
  'study/flags',
  'study/hunt',
  'study/plan',
  'study/protocols',
  'study/sweep',
  'study/tables',
  'study/tune',
  'trace',
]

# A run spends its time in these layers. The others are optimised a level less far, and so compile much sooner.
hot_layers = ['engine', 'kafka', 'records', 'assign', 'trace', 'model', 'observe', 'run']
lower_level = {'1': '0', '2': '1', '3': '1'}.get(get_option('optimization'), get_option('optimization'))

headers = include_directories('.')
simulator_rooms = [static_library('catalogue', catalogue_source, include_directories: headers, dependencies: libraries)]
cli_rooms = []
foreach room : rooms
  subdir(room)
  layer = room.split('/')[0]
  compiled = static_library(
    room.underscorify(),
    sources,
    include_directories: headers,
    dependencies: libraries,
    override_options: layer in hot_layers ? [] : ['optimization=' + lower_level, 'b_lto=false'],
  )
  if layer == 'cli'
    cli_rooms += compiled
  else
    simulator_rooms += compiled
  endif
endforeach

simulator = declare_dependency(link_with: simulator_rooms, include_directories: headers, dependencies: libraries)
