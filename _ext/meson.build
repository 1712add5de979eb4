cpp = meson.get_compiler('cpp')
least = {'gcc': '11', 'clang': '14'}.get(cpp.get_id(), '0')
if cpp.get_argument_syntax() != 'gcc' or cpp.version().version_compare('<' + least)
  error(
    'lazytensor needs GCC 11 or Clang 14 or newer, and found', cpp.get_id(), cpp.version() + '.',
    'Name another compiler in CXX.',
  )
endif

# Results must have NumPy's bits and warnings: no contraction to FMA, and no speculated arithmetic.
exact_args = ['-ffp-contract=off', '-ftrapping-math', '-fno-math-errno', '-fno-strict-aliasing']
exact_args += cpp.get_supported_arguments('-Wno-psabi')
if get_option('boundscheck')
  exact_args += '-D_GLIBCXX_ASSERTIONS'
endif

subdir('kernels')

numpy_include = run_command(
  py, '-c', 'import numpy; print(numpy.get_include())',
  check: true,
).stdout().strip()

# These folders become the package lazytensor._native, and Cython finds a .pxd by its module's name.
pxd_root = meson.current_build_dir() / 'pxd'
run_command('mkdir', '-p', pxd_root / 'lazytensor', check: true)
run_command('ln', '-sfn', meson.current_source_dir(), pxd_root / 'lazytensor/_native', check: true)

directives = 'language_level=3,cdivision=True,wraparound=False,infer_types=True,auto_pickle=False'
directives += ',binding=False,boundscheck=' + get_option('boundscheck').to_string('True', 'False')

modules = {
  'front': [
    'assembly', 'calls', 'following', 'fused', 'gates', 'known', 'lines', 'managers', 'operators',
    'orders', 'sight', 'steps', 'subscripts', 'unfilled', 'writing',
  ],
  'graph': [
    'address_index', 'capture', 'elements', 'errstate', 'handle', 'layout', 'mappings', 'nodes',
    'operations', 'ownership', 'piles',
  ],
  'plan': [
    'arrange', 'backtrack', 'boxes', 'cache', 'casts', 'code', 'describe', 'direct', 'draft',
    'fetching', 'fuse', 'lower', 'partition', 'phases', 'resources', 'route', 'schedule', 'sharing',
    'storing', 'structure', 'sums', 'tile', 'totals', 'tuning', 'verify',
  ],
  'run': [
    'digests', 'evaluate', 'in_place', 'job', 'overlap', 'profiling', 'rebinding', 'record',
    'small_jobs', 'snapshots', 'staleness', 'tiles', 'writes',
  ],
  'runtime': ['_lazytensor_engine', 'buffers'],
  'tensor': [
    'arrays', 'at_once', 'base', 'containers', 'dispatch', 'exports', 'fallback', 'gathers',
    'indexing', 'joins', 'masks', 'operands', 'products', 'reductions', 'results', 'scalars',
    'shortcut', 'shuffles', 'traits', 'ufuncs',
  ],
}
# Each holds state, so it is linked where that is used.
cpp_sources = {
  '_lazytensor_engine': files('runtime/cast_loops.cpp', 'runtime/isa.cpp', 'runtime/loops.cpp'),
  'buffers': files('runtime/buffer_cache.cpp'),
  'job': files('runtime/pool.cpp'),
}
moves = static_library(
  'moves', 'runtime/move_plan.cpp', 'runtime/shuffle_recipe.cpp',
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# A small step is a few dozen short calls and objects, so their fixed costs are most of its time.
quick_args = cpp.get_supported_arguments('-fno-plt', '-mstringop-strategy=libcall')

foreach package, names : modules
  foreach name : names
    py.extension_module(
      name,
      [package / name + '.pyx', cpp_sources.get(name, [])],
      cython_args: [
        '-X', directives,
        '-I', pxd_root,
        '--module-name', f'lazytensor._native.@package@.@name@',
      ],
      cpp_args: exact_args + quick_args + [
        '-isystem', numpy_include,
        '-Wno-sign-compare',
        '-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION',
        '-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION',
      ],
      dependencies: dependency('threads'),
      link_with: name == '_lazytensor_engine' ? kernels : moves,
      override_options: ['cython_language=cpp'],
      install: true,
      subdir: 'lazytensor/_native' / package,
    )
  endforeach
endforeach
