list_records = executable('list-records', 'programs/records.c', dependencies: simulator)

# scripts/conformance builds this against each release; the target lets the compiler and the linter check it.
rdkafka = dependency('rdkafka', required: false, include_type: 'system')
if rdkafka.found()
  executable('member', 'programs/member.c', dependencies: [libraries, rdkafka], build_by_default: false)
endif

subdir('assignors')
subdir('defaults')
