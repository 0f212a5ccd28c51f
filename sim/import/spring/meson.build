sources = files(
  'bind.c',
  'boot.c',
  'convert.c',
  'listener.c',
  'profile_expression.c',
  'profiles.c',
)
