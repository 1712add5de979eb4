cpp = meson.get_compiler('cpp')

# Results must have NumPy's bits: no contraction to FMA.
exact_args = ['-ffp-contract=off', '-fno-math-errno', '-fno-strict-aliasing']
exact_args += cpp.get_supported_arguments('-Wno-psabi')
if get_option('boundscheck')
  exact_args += '-D_GLIBCXX_ASSERTIONS'
endif

# The x86-64 baseline is x86-64-v2, as NumPy's is: SSE2 alone has no byte shuffle.
if host_machine.cpu_family() == 'x86_64'
  isas = {'baseline': ['-msse4.2'], 'avx2': ['-mavx2', '-mf16c']}
elif host_machine.cpu_family() == 'aarch64'
  isas = {'baseline': ['-DLT_PORTABLE'], 'neon': []}
else
  isas = {'baseline': []}
endif

kernel_sources = files(
  'kernels/arithmetic.cpp',
  'kernels/casts.cpp',
  'kernels/cells.cpp',
  'kernels/chain.cpp',
  'kernels/fold.cpp',
  'kernels/kernel_set.cpp',
  'kernels/pixel.cpp',
  'kernels/shuffle.cpp',
  'kernels/transpose.cpp',
)
kernels = []
foreach isa, flags : isas
  kernels += static_library(
    'kernels_' + isa,
    kernel_sources,
    cpp_args: exact_args + flags + ['-DLT_ISA=' + isa],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach

numpy_include = run_command(
  py, '-c', 'import numpy; print(numpy.get_include())',
  check: true,
).stdout().strip()

directives = 'language_level=3,cdivision=True,wraparound=False,infer_types=True,auto_pickle=False'
directives += ',boundscheck=' + get_option('boundscheck').to_string('True', 'False')

modules = {
  '_lazytensor_engine': files(
    'runtime/cast_loops.cpp',
    'runtime/isa.cpp',
    'runtime/loops.cpp',
    'runtime/move_plan.cpp',
    'runtime/pool.cpp',
    'runtime/shuffle_recipe.cpp',
  ),
  'buffers': files('runtime/buffer_cache.cpp'),
  'graph': [],
}
foreach name, sources : modules
  py.extension_module(
    name,
    [name + '.pyx', sources],
    cython_args: ['-X', directives, '--module-name', 'lazytensor._native.' + name],
    cpp_args: exact_args + [
      '-isystem', numpy_include,
      '-Wno-sign-compare',
      '-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION',
      '-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION',
    ],
    dependencies: dependency('threads'),
    link_with: name == '_lazytensor_engine' ? kernels : [],
    override_options: ['cython_language=cpp'],
    install: true,
    subdir: 'lazytensor/_native',
  )
endforeach
