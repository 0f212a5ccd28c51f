sources = files(
  'bind.c',
  'boot.c',
  'convert.c',
  'listener.c',
  'load.c',
  'profile_expression.c',
  'profile_keys.c',
  'profiles.c',
  'typed_keys.c',
)
