sources = files(
  'bind.c',
  'boot.c',
  'code_fixes.c',
  'convert.c',
  'listener.c',
  'load.c',
  'profile_expression.c',
  'profile_keys.c',
  'profiles.c',
  'release.c',
  'typed_keys.c',
)
