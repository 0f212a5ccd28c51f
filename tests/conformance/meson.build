list_records = executable('list-records', 'programs/records.c', dependencies: simulator)
