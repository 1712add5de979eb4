// The entry points that kernel_set.cpp gathers; api.h describes them.
#pragma once

#include "simd.h"

namespace lt::LT_ISA {

MoveKernel find_cells(size_t cell, bool listed, bool stream);
MoveKernel find_fill(size_t cell, size_t count);
MoveKernel find_shuffle(int terms);
MoveKernel find_transpose(size_t cell, size_t src_rows, size_t dst_rows);
StepKernel find_transfer(const char* name, const char* type, size_t width);
StepKernel find_arithmetic(const char* name, const char* type, size_t width);
StepKernel find_cast(const char* name, const char* type, size_t width);
StepKernel find_pixel(const char* name, const char* type, size_t width);
Reducer find_reducer(const char* name, const char* type, const char* total_type);
void run_chain(const Chain& chain, char** slots, size_t count, bool stream);
void run_short_chain(const Chain& chain, char** slots, size_t slot_count, size_t count,
                     char* spare);
void splat(char* block, const char* cell, size_t size);

LT_INLINE bool same(const char* a, const char* b) { return strcmp(a, b) == 0; }

// Calls `visit` with a value of the type named. Booleans are visited as uint8, float16 as uint16.
template <class Visit>
auto visit_type(const char* type, Visit visit) -> decltype(visit(uint8_t{})) {
  if (same(type, "f4")) return visit(float{});
  if (same(type, "f8")) return visit(double{});
  const bool is_signed = type[0] == 'i';
  if (same(type + 1, "1")) return is_signed ? visit(int8_t{}) : visit(uint8_t{});
  if (same(type + 1, "2")) return is_signed ? visit(int16_t{}) : visit(uint16_t{});
  if (same(type + 1, "4")) return is_signed ? visit(int32_t{}) : visit(uint32_t{});
  if (same(type + 1, "8")) return is_signed ? visit(int64_t{}) : visit(uint64_t{});
  return {};
}

}  // namespace lt::LT_ISA
