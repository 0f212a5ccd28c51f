project(
  'rebalsim',
  'c',
  version: '2.0.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'b_lto=true', 'unity=on', 'unity_size=100'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  '-DREBALSIM_VERSION="@0@"'.format(meson.project_version()),
  '-DCOSTLY_ASSERTIONS=@0@'.format(get_option('costly_assertions').to_int()),
  cc.get_supported_arguments(
    '-ffp-contract=off', # fused arithmetic would make results depend on the processor
    '-fmacro-prefix-map=@0@/='.format(meson.project_build_root()), # assertions name no folder of the builder's
    '-fno-math-errno',
    '-Wconversion',
    '-Wdouble-promotion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
  ),
  language: 'c',
)

libraries = [
  dependency('glib-2.0', version: '>=2.70', include_type: 'system'),
  dependency('gsl', include_type: 'system'),
  dependency('libcjson', version: '>=1.7.13', include_type: 'system'),
  dependency('yaml-0.1', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
  cc.find_library('m', required: false),
]

subdir('scenarios')
subdir('web')
subdir('sim')

rebalsim = executable('rebalsim', link_whole: cli_rooms, dependencies: simulator, install: true)

settings_page = executable('settings-page', 'tools/settings_page.c', dependencies: simulator, build_by_default: false)
executable('kernels', 'bench/kernels.c', dependencies: simulator, build_by_default: false)

python = find_program('python3')
subdir('packaging')
if get_option('tests')
  subdir('tests')
endif
