// A register step, and the scalar code that it must agree with.
#pragma once

#include <string>
#include <vector>

#include "check.h"

struct Column {
  size_t size;
  void (*draw)(char* element);
};

struct StepCase {
  std::string name, type;
  std::vector<Column> inputs;  // The first arrives in registers, and the others are operands.
  size_t out_size;
  // Whether `out` is right for one element of each input.
  bool (*agrees)(const char* const* inputs, const char* out, const int32_t* params);
  int32_t params[2] = {0, 0};
  bool loads_itself = false;
  bool is_optional = false;
  bool takes_splat = false;  // Its operand is always one.
  bool is_quiet = false;     // Raises no floating-point flag, whatever the input.
};

std::vector<StepCase> all_step_cases();
