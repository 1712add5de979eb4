// The loops of the runtime: that each is found by the right types, and reads its parameters.
#include "runtime/loops.h"

#include <algorithm>

#include "check.h"

namespace {

using namespace lt;

// Runs a loop on one element of each argument.
void run_once(Loop loop, std::initializer_list<void*> arguments, LoopParams params = {}) {
  require(loop, "the loop exists");
  char* args[4];
  std::transform(arguments.begin(), arguments.end(), args,
                 [](void* data) { return static_cast<char*>(data); });
  const intptr_t count = 1, strides[4] = {};
  loop(args, &count, strides, &params);
}

}  // namespace

void check_loops() {
  for (int index = 0; index < kOpaque; ++index) {
    const Type type = Type(index);
    const size_t size = kTypes[type].size, part = kTypes[type].kind == 'c' ? size / 2 : size;
    begin_case("loops on %s", name_of(type).c_str());
    char in[32], out[16];
    fill_randomly(in, sizeof in);
    if (size > 1) {
      run_once(find_loop(kSwapBytes, type), {in, out});
      for (size_t i = 0; i < size; ++i)
        require(out[i] == in[i ^ (part - 1)], "each part is reversed");
    }
    if (type == kF4 || type == kF8 || type == kC16) {
      run_once(find_loop(kField, type), {in, out}, {size});
      require(memcmp(out, in + size, size) == 0, "a field is read at its offset");
    }
    double three = 3, back = 0;
    run_once(find_cast_loop(kF8, type), {&three, out});
    run_once(find_cast_loop(type, kF8), {out, &back});
    require(back == (type == kB1 ? 1 : 3), "a small number survives a cast there and back");
  }
  begin_case("the pixel loop");
  for (Rounding rounding : {kTowardZero, kHalfUp, kHalfEven}) {
    int8_t a = -7, b = 3, out;
    run_once(find_loop(kPixelLoop, kI1), {&a, &b, &out}, {0, 1, 6, 0, rounding, false});
    require(out == (rounding == kHalfEven ? -4 : -3), "-3.5 is rounded as asked");
    run_once(find_loop(kPixelLoop, kI1), {&a, &b, &out}, {0, 100, 1, 0, rounding, true});
    require(out == -128, "the product saturates");
  }
}
