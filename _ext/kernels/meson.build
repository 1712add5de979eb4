# Defines `kernels`: a static library for each instruction set.

# The x86-64 baseline is x86-64-v2, as NumPy's is: SSE2 alone has no byte shuffle.
if host_machine.cpu_family() == 'x86_64'
  isas = {'baseline': ['-msse4.2'], 'avx2': ['-mavx2', '-mf16c', '-mfma']}
  avx512 = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mbmi2']
  # GCC 12 warns of the undefined vectors in its own intrinsics, and a precompiled header would
  # lose a pragma.
  avx512 += cpp.get_id() == 'gcc' ? ['-Wno-uninitialized', '-Wno-maybe-uninitialized'] : []
  isas += {'avx512': avx512}
elif host_machine.cpu_family() == 'aarch64'
  isas = {'baseline': ['-DLT_PORTABLE'], 'neon': []}
else
  isas = {'baseline': []}
endif

kernel_sources = files(
  'digests/digest.cpp',
  'folds/fold.cpp',
  'kernel_set.cpp',
  'math/functions.cpp',
  'moves/masks.cpp',
  'moves/shuffle.cpp',
  'moves/stream.cpp',
  'scans/scan.cpp',
  'scans/sort.cpp',
  'steps/arithmetic.cpp',
  'steps/casts.cpp',
  'steps/chain.cpp',
  'steps/division.cpp',
  'steps/pairs.cpp',
  'steps/pixel.cpp',
  'steps/shifts.cpp',
  'steps/sums.cpp',
)
narrow_moves = files(
  'moves/cells.cpp', 'moves/channels.cpp', 'moves/narrow_strips.cpp', 'moves/transpose.cpp',
)
wide_moves = files('moves/squares.cpp', 'moves/wide_strips.cpp')
kernels = []
foreach isa, flags : isas
  kernels += static_library(
    'kernels_' + isa,
    kernel_sources + (isa == 'avx512' ? wide_moves : narrow_moves),
    cpp_pch: '../pch/intrinsics.h',
    cpp_args: exact_args + flags + ['-DLT_ISA=' + isa],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
