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

threads = dependency('threads')

numpy_include = meson.get_external_property('numpy-include-dir', '')
if numpy_include == ''
  numpy_include = run_command(
    py, '-c', 'import numpy; print(numpy.get_include())',
    check: true,
  ).stdout().strip()
endif

directives = 'cdivision=True,wraparound=False,infer_types=True,auto_pickle=False,binding=False'
directives += ',freethreading_compatible=True'
directives += ',boundscheck=' + get_option('boundscheck').to_string('True', 'False')

# These folders become the package lazytensor._native. Each may cimport from those before it.
modules = {
  'system': ['probes'],
  'graph': [
    'address_index', 'capture', 'elements', 'errstate', 'handle', 'layout', 'mappings', 'nodes',
    'operations', 'ownership', 'piles',
  ],
  'runtime': ['_lazytensor_engine', 'buffers'],
  'plan': [
    'arrange', 'backtrack', 'boxes', 'cache', 'casts', 'code', 'describe', 'direct', 'draft',
    'fetching', 'fuse', 'lessons', 'lower', 'partition', 'phases', 'pieces', 'resources', 'route',
    'schedule', 'sharing', 'storing', 'structure', 'sums', 'tile', 'totals', 'tuning', 'verify',
  ],
  'run': [
    'digests', 'evaluate', 'in_place', 'job', 'masks', 'overlap', 'profiling', 'readers',
    'small_jobs', 'snapshots', 'staleness', 'tiles', 'writes',
  ],
  'record': ['recording'],
  'eager': [
    'arrays', 'gathers', 'joins', 'masking', 'numpy_names', 'operands', 'products', 'reductions',
    'scalars', 'shortcut', 'small_writes', 'ufuncs',
  ],
  'front': [
    'assembly', 'calls', 'containers', 'dispatch', 'exports', 'fallback', 'following', 'fused',
    'gates', 'indexing', 'known', 'lines', 'managers', 'operators', 'orders', 'quick_steps',
    'results', 'shuffles', 'sight', 'steps', 'subscripts', 'tensor', 'traits', 'unfilled',
    'writing',
  ],
}
# Each holds state, so it is linked where that is used.
cpp_sources = {
  '_lazytensor_engine': files('runtime/cast_loops.cpp', 'runtime/isa.cpp', 'runtime/loops.cpp'),
  'buffers': files('runtime/buffer_cache.cpp'),
  'job': files('runtime/pool.cpp'),
}
is_windows = host_machine.system() == 'windows'
if is_windows and cpp.get_id() != 'clang'
  error('lazytensor needs Clang on Windows, where GCC misaligns the vectors that it spills.')
endif
common = static_library(
  'common', 'runtime/move_plan.cpp', 'runtime/shuffle_recipe.cpp',
  is_windows ? 'system/windows.cpp' : 'system/posix.cpp',
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# A small step is a few dozen short calls and objects, so their fixed costs are most of its time.
quick_args = cpp.get_supported_arguments('-fno-plt', '-mstringop-strategy=libcall')

# Cython's output draws these.
quiet_args = cpp.get_supported_arguments(
  '-Wno-sign-compare', '-Wno-unused-function', '-Wno-maybe-uninitialized',
)

# These passes take a third of the time to compile it, and find next to nothing in it.
plain_args = cpp.get_id() != 'gcc' ? [] : [
  '-fno-code-hoisting', '-fno-crossjumping', '-fno-cse-follow-jumps',
  '-fno-expensive-optimizations', '-fno-gcse', '-fno-ipa-icf', '-fno-ipa-sra',
  '-fno-partial-inlining', '-fno-rerun-cse-after-loop', '-fno-schedule-insns2',
  '-fno-thread-jumps', '-fno-tree-pre', '-fno-tree-tail-merge', '-fno-tree-vrp',
]

fs = import('fs')
# Those that have no module of their own.
more_declarations = {
  'graph': files('graph/lock.pxd', 'graph/recycling.pxd', 'graph/stl.pxd', 'kernels/api.pxd'),
  'front': files('front/callers.pxd', 'front/cpython_api.pxd'),
}
declarations = []
translated = {}
all_translated = []
foreach package, names : modules
  sources = []
  outputs = []
  declarations += more_declarations.get(package, [])
  foreach name : names
    sources += package / name + '.pyx'
    outputs += name + '.cpp'
    if fs.exists(package / name + '.pxd')
      declarations += files(package / name + '.pxd')
    endif
  endforeach
  translated += {
    package: custom_target(
      package,
      input: sources,
      output: outputs,
      depend_files: declarations,
      command: [
        py, files('translate.py'), '--directives', directives, '--into', '@OUTDIR@', '@INPUT@',
      ],
    ),
  }
  all_translated += translated[package]
endforeach

# One target compiles them all, since each target would precompile the header for itself.
compiled = static_library(
  'modules', all_translated,
  cpp_pch: 'pch/modules.h',
  cpp_args: exact_args + quick_args + quiet_args + plain_args + [
    '-isystem', numpy_include,
    '-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION',
    '-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION',
  ],
  dependencies: [py.dependency(), threads],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)

foreach package, names : modules
  foreach index : range(names.length())
    name = names[index]
    py.extension_module(
      name, cpp_sources.get(name, []),
      objects: compiled.extract_objects(translated[package][index]),
      cpp_args: exact_args + quick_args,
      dependencies: threads,
      link_with: name == '_lazytensor_engine' ? kernels : common,
      install: true,
      subdir: 'lazytensor/_native' / package,
    )
  endforeach
endforeach
