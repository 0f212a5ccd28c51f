sources = files(
  'bind.c',
  'boot.c',
  'convert.c',
  'listener.c',
  'load.c',
  'profile_expression.c',
  'profiles.c',
)
