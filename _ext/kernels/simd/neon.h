// The primitives of portable.h for NEON, and float16.
#pragma once

#include <arm_neon.h>

#define LT_VECTOR_BYTES 16
#define LT_HAS_HALF
#include "portable.h"

namespace lt::LT_ISA {

using portable::ClearUpperHalves;
using portable::half_product;
using portable::high_product;
using portable::kNarrowestVariableShift;
using portable::lane_of;
using portable::less;
using portable::load_as_int32;
using portable::load_lanes;
using portable::low_bytes;
using portable::narrow;
using portable::nonzero_bytes;
using portable::pick;
using portable::stream;
using portable::stream_fence;
using portable::stream_lanes;
using portable::wide_product;
using portable::widen;

LT_INLINE Bytes shuffle_bytes(Bytes value, Bytes mask) {
  return (Bytes)vqtbl1q_u8((uint8x16_t)value, (uint8x16_t)mask);
}

template <class T>
LT_INLINE Vec<T> square_root(Vec<T> value) {
  if constexpr (sizeof(T) == 4) return vsqrtq_f32(value);
  else return vsqrtq_f64(value);
}

template <class T>
LT_INLINE Vec<T> multiply_add(Vec<T> a, Vec<T> b, Vec<T> c) {
  if constexpr (sizeof(T) == 4) return vfmaq_f32(c, a, b);
  else return vfmaq_f64(c, a, b);
}

template <Op How, class T>
LT_INLINE Vec<T> round_to_whole(Vec<T> v) {
  if constexpr (sizeof(T) == 4)
    return How == kFloor   ? vrndmq_f32(v)
           : How == kCeil  ? vrndpq_f32(v)
           : How == kTrunc ? vrndq_f32(v)
                           : vrndnq_f32(v);
  else
    return How == kFloor   ? vrndmq_f64(v)
           : How == kCeil  ? vrndpq_f64(v)
           : How == kTrunc ? vrndq_f64(v)
                           : vrndnq_f64(v);
}

template <size_t Half>
LT_INLINE Bytes half_to_float(Bytes value) {
  return (Bytes)vcvt_f32_f16((float16x4_t)half_of<Half>(value));
}

LT_INLINE Bytes float_to_half(Bytes low, Bytes high) {
  return (Bytes)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)low), (float32x4_t)high);
}

}  // namespace lt::LT_ISA
