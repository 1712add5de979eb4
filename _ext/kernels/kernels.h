// The entry points that kernel_set.cpp gathers; api.h describes them.
#pragma once

#include "simd/simd.h"

namespace lt::LT_ISA {

void stream_runs(const Move& move, const char* src, char* dst, Lookahead* lookahead, Tails* tails);
void finish_streaming(Tails* tails);
uint64_t digest(const char* at, size_t size, const uint8_t* mask, size_t period, uint64_t seed);
size_t count_flags(const char* flags, size_t length);
void compress(const Masked& job);
void expand(const Masked& job);
MoveKernel find_cells(size_t cell, bool listed);
MoveKernel find_fill(size_t cell, size_t count);
MoveKernel find_shuffle(int terms, bool down);
MoveKernel find_streamed_shuffle(int terms, size_t period_bytes);
MoveKernel find_channels(size_t cell, size_t channels, bool weaves, bool stream);
MoveKernel find_transpose(size_t cell, size_t src_rows, size_t dst_rows);
StripKernel find_strips(size_t cell, bool tall);
StepKernel find_transfer(Op op, Type type, size_t width);
StepKernel find_arithmetic(Op op, Type type, size_t width);
StepKernel find_cast(Op op, Type type, size_t width);
StepKernel find_division(Op op, Type type, size_t width);
StepKernel find_pixel(Op op, Type type, size_t width);
StepKernel find_shift(Op op, Type type, size_t width);
StepKernel find_inexact(Op op, Type type, size_t width);
ScanKernel find_scan(Op op, Type type);
ScanKernel find_sort(Type type);
StepKernel find_pair(Op first, Op second, Type type);
RowsKernel find_sum(Op first, Op second, Type type);
Reducer find_reducer(Op op, Type type, Type total);
void run_chain(const Chain& chain, char** slots, size_t count, Tails* tails);
void run_rows(const Chain& chain, char** slots, size_t count, size_t rows, const int64_t* strides,
              size_t ports);
void run_short_chain(const Chain& chain, char** slots, size_t slot_count, size_t count,
                     char* spare);

// What holds an element: booleans, float16 and complex64 are unsigned integers of their size.
template <Type Of, char Kind = kTypes[Of].kind, size_t Size = kTypes[Of].size>
using Element =
    std::conditional_t<Kind == 'f' && Size >= 4, std::conditional_t<Size == 4, float, double>,
                       std::conditional_t<Kind == 'i', Signed<Size>, Unsigned<Size>>>;

// Calls `visit` with the type as a constant, if it fits the registers.
template <int First = 0, class Visit>
auto visit_type(Type type, Visit visit) -> decltype(visit(std::integral_constant<Type, kB1>{})) {
  if constexpr (kFitsRegisters >> First == 0) return {};
  else if (type == First) return visit(std::integral_constant<Type, Type(First)>{});
  else return visit_type<First + 1>(type, visit);
}

}  // namespace lt::LT_ISA
