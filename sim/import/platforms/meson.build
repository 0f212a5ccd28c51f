sources = files(
  'alpakka.c',
  'appsettings.c',
  'common.c',
  'connect.c',
  'connect_retries.c',
  'connectors.c',
  'dotnet.c',
  'hocon_files.c',
  'logstash.c',
  'streams.c',
  'vector.c',
)
