// The one table of operations. Recording, the planner and the kernels all read it.
#pragma once

#include <stddef.h>

namespace lt {

// Named as NumPy's kind and size. kOpaque is any other dtype, which can only be moved.
enum Type { kB1, kI1, kU1, kI2, kU2, kI4, kU4, kI8, kU8, kF2, kF4, kF8, kC8, kC16, kOpaque };

struct TypeTraits {
  char kind;
  size_t size;
};

constexpr TypeTraits kTypes[] = {{'b', 1}, {'i', 1}, {'u', 1}, {'i', 2},  {'u', 2},
                                 {'i', 4}, {'u', 4}, {'i', 8}, {'u', 8},  {'f', 2},
                                 {'f', 4}, {'f', 8}, {'c', 8}, {'c', 16}, {'V', 0}};

constexpr unsigned kBools = 1 << kB1;
constexpr unsigned kSmallIntegers = 1 << kI1 | 1 << kU1 | 1 << kI2 | 1 << kU2;
constexpr unsigned kIntegers32 = 1 << kI4 | 1 << kU4, kIntegers64 = 1 << kI8 | 1 << kU8;
constexpr unsigned kIntegers = kSmallIntegers | kIntegers32 | kIntegers64;
constexpr unsigned kFloats = 1 << kF4 | 1 << kF8;
constexpr unsigned kReals = kIntegers | kFloats;
constexpr unsigned kPixels = kSmallIntegers | 1 << kI4;
constexpr unsigned kFitsRegisters = kBools | kReals | 1 << kF2 | 1 << kC8;

// Floating-point flags, numbered as NumPy numbers them.
enum Flag { kDivideFlag = 1, kOverflowFlag = 2, kUnderflowFlag = 4, kInvalidFlag = 8 };
constexpr int kRangeFlags = kOverflowFlag | kUnderflowFlag | kInvalidFlag;
constexpr int kAllFlags = kDivideFlag | kRangeFlags;

constexpr int kLoopCost = 8;  // What an element of a loop costs, in register steps.

// A row gives: the name, which is NumPy's if it is a ufunc; the number of inputs; the types of
// input for which it is a register step; the operation that takes its two inputs the other way
// round, which is itself if it commutes; its cost; and the flags that it reports. On
// integers only division reports any, and it is a step only by an immediate.
// clang-format off
#define LT_OPERATIONS(X)                                                                          \
  X(kNoOp,            "",                 0, 0,                  kNoOp,          0, 0)            \
  X(kAdd,             "add",              2, kBools | kReals,    kAdd,           1, kRangeFlags)  \
  X(kSubtract,        "subtract",         2, kReals,             kSubtractFrom,  1, kRangeFlags)  \
  X(kSubtractFrom,    "rsubtract",        2, kReals,             kSubtract,      1, kRangeFlags)  \
  X(kMultiply,        "multiply",         2, kBools | kReals,    kMultiply,      1, kRangeFlags)  \
  X(kDivide,          "divide",           2, kFloats,            kDivideInto,    1, kAllFlags)    \
  X(kDivideInto,      "rdivide",          2, kFloats,            kDivide,        1, kAllFlags)    \
  X(kSquare,          "square",           1, kReals,             kNoOp,          1, kRangeFlags)  \
  X(kSquareRoot,      "sqrt",             1, kFloats,            kNoOp,          1, kInvalidFlag) \
  X(kNegative,        "negative",         1, kReals,             kNoOp,          1, 0)            \
  X(kAbsolute,        "absolute",         1, kReals,             kNoOp,          1, 0)            \
  X(kMaximum,         "maximum",          2, kBools | kReals,    kMaximumOf,     1, 0)            \
  X(kMaximumOf,       "rmaximum",         2, kBools | kReals,    kMaximum,       1, 0)            \
  X(kMinimum,         "minimum",          2, kBools | kReals,    kMinimumOf,     1, 0)            \
  X(kMinimumOf,       "rminimum",         2, kBools | kReals,    kMinimum,       1, 0)            \
  X(kAtLeast,         "at_least",         2, kFloats,            kNoOp,          1, 0)            \
  X(kAtMost,          "at_most",          2, kFloats,            kNoOp,          1, 0)            \
  X(kClip,            "clip",             3, 0,                  kNoOp,          1, 0)            \
  X(kEqual,           "equal",            2, kBools | kReals,    kEqual,         1, 0)            \
  X(kNotEqual,        "not_equal",        2, kBools | kReals,    kNotEqual,      1, 0)            \
  X(kLess,            "less",             2, kReals,             kGreater,       1, 0)            \
  X(kLessEqual,       "less_equal",       2, kReals,             kGreaterEqual,  1, 0)            \
  X(kGreater,         "greater",          2, kReals,             kLess,          1, 0)            \
  X(kGreaterEqual,    "greater_equal",    2, kReals,             kLessEqual,     1, 0)            \
  X(kBitwiseAnd,      "bitwise_and",      2, kBools | kIntegers, kBitwiseAnd,    1, 0)            \
  X(kBitwiseOr,       "bitwise_or",       2, kBools | kIntegers, kBitwiseOr,     1, 0)            \
  X(kBitwiseXor,      "bitwise_xor",      2, kBools | kIntegers, kBitwiseXor,    1, 0)            \
  X(kInvert,          "invert",           1, kBools | kIntegers, kNoOp,          1, 0)            \
  X(kLogicalAnd,      "logical_and",      2, kBools,             kLogicalAnd,    1, 0)            \
  X(kLogicalOr,       "logical_or",       2, kBools,             kLogicalOr,     1, 0)            \
  X(kLogicalXor,      "logical_xor",      2, kBools,             kLogicalXor,    1, 0)            \
  X(kLogicalNot,      "logical_not",      1, kBools,             kNoOp,          1, 0)            \
  X(kRint,            "rint",             1, kFloats,            kNoOp,          1, kInvalidFlag) \
  X(kFloor,           "floor",            1, kFloats,            kNoOp,          1, kInvalidFlag) \
  X(kCeil,            "ceil",             1, kFloats,            kNoOp,          1, kInvalidFlag) \
  X(kTrunc,           "trunc",            1, kFloats,            kNoOp,          1, kInvalidFlag) \
  X(kIsNan,           "isnan",            1, kFloats,            kNoOp,          1, 0)            \
  X(kIsInf,           "isinf",            1, kFloats,            kNoOp,          1, 0)            \
  X(kIsFinite,        "isfinite",         1, kFloats,            kNoOp,          1, 0)            \
  X(kLeftShift,       "left_shift",       2, kIntegers,          kNoOp,          1, 0)            \
  X(kRightShift,      "right_shift",      2, kIntegers,          kNoOp,          1, 0)            \
  X(kFloorDivide,     "floor_divide",     2, kIntegers,          kNoOp,  kLoopCost, kAllFlags)    \
  X(kRemainder,       "remainder",        2, kIntegers,          kNoOp,  kLoopCost, kAllFlags)    \
  X(kWhere,           "where",            3, kFitsRegisters,     kNoOp,          1, 0)            \
  /* What stands in for these ufuncs under `exact=False`. */                                      \
  X(kExp,            "inexact_exp",      1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kExp2,           "inexact_exp2",     1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kExpm1,          "inexact_expm1",    1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kLog,            "inexact_log",      1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kLog2,           "inexact_log2",     1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kLog10,          "inexact_log10",    1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kLog1p,          "inexact_log1p",    1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kPower,          "inexact_power",    2, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kCubeRoot,       "inexact_cbrt",     1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kHypot,          "inexact_hypot",    2, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kTanh,           "inexact_tanh",     1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kSine,           "inexact_sin",      1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kCosine,         "inexact_cos",      1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kTangent,        "inexact_tan",      1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kArctan,         "inexact_arctan",   1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kArctan2,        "inexact_arctan2",  2, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kArcsin,         "inexact_arcsin",   1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  X(kArccos,         "inexact_arccos",   1, kFloats,            kNoOp,  kLoopCost, kAllFlags)     \
  /* Casts between neighbouring types. The planner strings them together. */                      \
  X(kToBool,          "to_b1",            1, kBools | kReals,    kNoOp,          1, 0)            \
  X(kToInt32,         "to_i4",            1, kFloats,            kNoOp,          1, kInvalidFlag) \
  X(kToHalf,          "to_f2",            1, 1 << kF4,           kNoOp,          1, kRangeFlags)  \
  X(kToSingle,        "to_f4",            1, 1 << kI4 | 1 << kF2 | 1 << kF8,                      \
                                                                 kNoOp,          1, kRangeFlags)  \
  X(kToDouble,        "to_f8",            1, 1 << kI4 | 1 << kF4,                                 \
                                                                 kNoOp,          1, kInvalidFlag) \
  X(kWiden,           "widen",            1, kSmallIntegers | kIntegers32,                        \
                                                                 kNoOp,          1, 0)            \
  X(kNarrow,          "narrow",           1, kIntegers & ~(1 << kI1 | 1 << kU1),                  \
                                                                 kNoOp,          1, 0)            \
  X(kLowBytes,        "low_bytes",        1, kIntegers32,        kNoOp,          1, 0)            \
  X(kReinterpret,     "reinterpret",      1, 0,                  kNoOp,          0, 0)            \
  /* Pixelwise multiply at the tuned scales, each in the order of Rounding. */                    \
  X(kShiftTowardZero, "pixel_shift_toward_zero", 2, kPixels,     kShiftTowardZero, 1, 0)          \
  X(kShiftHalfUp,     "pixel_shift_half_up",     2, kPixels,     kShiftHalfUp,   1, 0)            \
  X(kShiftHalfEven,   "pixel_shift_half_even",   2, kPixels,     kShiftHalfEven, 1, 0)            \
  X(kBy255TowardZero, "pixel_255_toward_zero",   2, kPixels,     kBy255TowardZero, 1, 0)          \
  X(kBy255HalfUp,     "pixel_255_half_up",       2, kPixels,     kBy255HalfUp,   1, 0)            \
  X(kBy255HalfEven,   "pixel_255_half_even",     2, kPixels,     kBy255HalfEven, 1, 0)            \
  /* Steps that move a block into or out of the registers. */                                     \
  X(kLoad,            "load",             1, kFitsRegisters,     kNoOp,          1, 0)            \
  X(kLoadAsInt32,     "load_as_i4",       1, kSmallIntegers,     kNoOp,          1, 0)            \
  X(kStore,           "store",            1, kFitsRegisters,     kNoOp,          1, 0)            \
  X(kFinish,          "finish",           1, kFitsRegisters,     kNoOp,          1, 0)            \
  X(kNoteFlags,       "note_flags",       0, kFitsRegisters,     kNoOp,          1, 0)            \
  /* Done in place along an axis, like a scan by add or maximum. */                               \
  X(kSort,            "sort",             1, 0,                  kNoOp,  kLoopCost, 0)            \
  /* Loops, which run on a chunk in memory. */                                                    \
  X(kUfuncLoop,       "ufunc",            0, 0,                  kNoOp,  kLoopCost, kAllFlags)    \
  X(kCastLoop,        "cast",             1, 0,                  kNoOp,  kLoopCost, kRangeFlags)  \
  X(kSwapBytes,       "swap_bytes",       1, 0,                  kNoOp,  kLoopCost, 0)            \
  X(kField,           "field",            1, 0,                  kNoOp,  kLoopCost, 0)            \
  X(kPixelLoop,       "pixel",            2, 0,                  kNoOp,  kLoopCost, 0)
// clang-format on

#define LT_ENUMERATOR(op, ...) op,
enum Op { LT_OPERATIONS(LT_ENUMERATOR) kOpCount };
#undef LT_ENUMERATOR

struct OpTraits {
  const char* name;
  int arity;
  unsigned types;
  Op swapped;
  int cost, flags;
};

#define LT_TRAITS(op, ...) {__VA_ARGS__},
constexpr OpTraits kOperations[] = {LT_OPERATIONS(LT_TRAITS)};
#undef LT_TRAITS

}  // namespace lt
