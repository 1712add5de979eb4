project(
  'lazytensor',
  'cpp', 'cython',
  meson_version: '>= 1.3',
  default_options: ['buildtype=release', 'optimization=2', 'cpp_std=c++17', 'b_ndebug=if-release'],
)

py = import('python').find_installation(pure: false)

subdir('_ext')

install_subdir(
  'lazytensor',
  install_dir: py.get_install_dir(),
  exclude_directories: ['__pycache__'],
)
