project(
  'lazytensor',
  'cpp',
  meson_version: '>= 1.3',
  default_options: ['buildtype=release', 'optimization=2', 'cpp_std=c++17', 'b_ndebug=if-release'],
)

py = import('python').find_installation(pure: false)

subdir('_ext')

# Meson excludes a folder by its whole path, and has no patterns.
list_caches = '''
import os, sys
for folder, _, _ in os.walk(sys.argv[1]):
    print(os.path.relpath(folder + "/__pycache__", sys.argv[1]))
'''
caches = run_command(
  py, '-c', list_caches, meson.current_source_dir() / 'lazytensor',
  check: true,
).stdout().split()

install_subdir('lazytensor', install_dir: py.get_install_dir(), exclude_directories: caches)
