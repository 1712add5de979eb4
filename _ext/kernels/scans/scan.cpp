// Accumulates along lines, one element after another as NumPy does. Vectors go across the lines.
#include "../kernels.h"
#include "../simd/operators.h"

namespace lt::LT_ISA {
namespace {

// Several at once, since each step must wait for the last of its own line.
template <class Operator, class T, size_t Count>
LT_INLINE void scan_some(char* at, char* const end, ptrdiff_t step, ptrdiff_t pitch) {
  using One = Vec<T, sizeof(T)>;
  One totals[Count];
  LT_UNROLL
  for (size_t k = 0; k < Count; ++k) totals[k] = load<One>(at - step + k * pitch);
  for (; at != end; at += step) {
    LT_UNROLL
    for (size_t k = 0; k < Count; ++k) {
      totals[k] = Operator::apply(totals[k], load<One>(at + k * pitch));
      store(at + k * pitch, totals[k]);
    }
  }
}

template <class Operator, class T>
void scan(const Lines& job) {
  const ptrdiff_t step = job.step, pitch = job.pitch;
  char *first = job.data + (job.continues ? 0 : step), *end = job.data + job.count * step;
  const size_t across = pitch == sizeof(T) ? job.lines * sizeof(T) / kVector * kVector : 0;
  for (char* row = first; across && row != end; row += step)
    for (char* at = row; at != row + across; at += kVector)
      store(at, (Vec<T>)Operator::apply(load<Vec<T>>(at - step), load<Vec<T>>(at)));
  size_t line = across / sizeof(T);
  for (; line + 4 <= job.lines; line += 4)
    scan_some<Operator, T, 4>(first + line * pitch, end + line * pitch, step, pitch);
  for (; line < job.lines; ++line)
    scan_some<Operator, T, 1>(first + line * pitch, end + line * pitch, step, pitch);
}

}  // namespace

ScanKernel find_scan(Op op, Type type) {
  if (!((kBools | kReals) >> type & 1)) return nullptr;
  if (op == kSort) return find_sort(type);
  if (op == kBitwiseXor) return type == kB1 ? scan<BitXor, uint8_t> : nullptr;
  return visit_type(type, [&](auto of) -> ScanKernel {
    using T = Element<of()>;
    if constexpr (sizeof(T) >= 4) {
      if (op == kAdd) return scan<Add, Wrapping<T>>;
      if (op == kMultiply) return scan<Multiply, Wrapping<T>>;
    }
    if (op == kMaximum) return scan<LaterExtreme<true, T>, T>;
    return op == kMinimum ? scan<LaterExtreme<false, T>, T> : nullptr;
  });
}

}  // namespace lt::LT_ISA
