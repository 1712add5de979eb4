// Runs each step in a chain: at every width, on short, ragged and long rows, streamed and not.
#include "steps.h"

#include <algorithm>

namespace {

constexpr uint32_t kOut = 3, kCopy = 4, kSlots = 5;

lt::Step make_step(const lt::KernelSet& kernels, const std::string& name, const std::string& type, size_t width) {
  lt::Step step{};
  step.kernel = kernels.find_step(name.c_str(), type.c_str(), width);
  step.writes = name == "store" || name == "finish";
  require(step.kernel, "the step has a kernel");
  return step;
}

lt::Step transfer(const lt::KernelSet& kernels, const char* name, uint32_t slot, size_t size, size_t width) {
  lt::Step step = make_step(kernels, name, "u" + std::to_string(size), width);
  step.first = {slot, uint32_t(size)};
  return step;
}

void check_row(const lt::KernelSet& kernels, const StepCase& test, size_t width, size_t count, bool at_end) {
  static Fenced buffers[kSlots], spare;
  const bool stream = below(2), splats = test.inputs.size() > 1 && below(4) == 0, stores = !stream && below(2);
  begin_case("%s %s(%s), params %d %d, width %zu, count %zu, stream %d, splat %d", kernels.name, test.name.c_str(),
             test.type.c_str(), test.params[0], test.params[1], width, count, stream, splats);
  char* slots[kSlots] = {};
  lt::StepOperand operands[3] = {};
  for (uint32_t k = 0; k < test.inputs.size(); ++k) {
    const auto [size, draw] = test.inputs[k];
    const bool is_splat = splats && k == 1;
    operands[k] = {k, uint32_t(is_splat ? 0 : size)};
    slots[k] = buffers[k].place(is_splat ? lt::kMaxBlock : count * size, at_end);
    char element[8];
    draw(element);
    if (is_splat) kernels.splat(slots[k], element, size);
    else for (size_t i = 0; i < count; ++i) draw(slots[k] + i * size);
  }
  for (uint32_t k : {kOut, kCopy}) slots[k] = buffers[k].place(count * test.out_size, at_end);

  std::vector<lt::Step> steps;
  if (!test.loads_itself) steps.push_back(transfer(kernels, "load", 0, test.inputs[0].size, width));
  steps.push_back(make_step(kernels, test.name, test.type, width));
  steps.back().first = operands[test.loads_itself ? 0 : 1];
  steps.back().second = operands[2];
  std::copy_n(test.params, 2, steps.back().params);
  if (stores) steps.push_back(transfer(kernels, "store", kCopy, test.out_size, width));
  steps.push_back(transfer(kernels, "finish", kOut, test.out_size, width));
  const lt::Chain chain{steps.data(), steps.size(), width};
  if (count * width >= lt::kRegisters * kernels.vector_bytes) kernels.run_chain(chain, slots, count, stream);
  else kernels.run_short_chain(chain, slots, kSlots, count, spare.place(kSlots * (lt::kMaxBlock + sizeof(char*)), true));
  kernels.finish_streaming();

  for (size_t i = 0; i < count; ++i) {
    const char* inputs[3] = {};
    for (size_t k = 0; k < test.inputs.size(); ++k) inputs[k] = slots[k] + i * operands[k].scale;
    require(test.agrees(inputs, slots[kOut] + i * test.out_size, test.params), "each element is the scalar result");
  }
  require(!stores || memcmp(slots[kOut], slots[kCopy], count * test.out_size) == 0, "a store keeps the same values");
  for (uint32_t k : {kOut, kCopy}) buffers[k].require_clean_margin();
}

}  // namespace

size_t check_steps(const lt::KernelSet& kernels) {
  size_t done = 0;
  for (const StepCase& test : all_step_cases()) {
    size_t widest = test.out_size;
    for (const Column& input : test.inputs) widest = std::max(widest, input.size);
    if (test.is_optional && !kernels.find_step(test.name.c_str(), test.type.c_str(), 8)) continue;
    for (size_t width = widest; width <= 8; width *= 2) {
      const size_t block = lt::kRegisters * kernels.vector_bytes / width;
      for (size_t count : {size_t(1), 1 + below(block), block - 1, block, block + 1, 2 * block + below(3 * block)})
        for (bool at_end : {false, true}) check_row(kernels, test, width, count, at_end), ++done;
    }
  }
  return done;
}
