sources = files(
  'alpakka.c',
  'appsettings.c',
  'connect.c',
  'connectors.c',
  'dotnet.c',
  'hocon_files.c',
  'logstash.c',
  'places.c',
  'streams.c',
  'vector.c',
)
