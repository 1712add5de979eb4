// Runs each step in a chain: at every width, on short, ragged and long rows, streamed and not.
#include "steps.h"

#include <algorithm>
#include <cfenv>

namespace {

constexpr uint32_t kOut = 3, kCopy = 4, kSlots = 5;
lt::Tails tails;

lt::Step make_step(const lt::KernelSet& kernels, const std::string& name, const std::string& type,
                   size_t width) {
  lt::Step step{};
  step.kernel = kernels.find_step(op_named(name), type_named(type), width);
  step.writes = name == "store" || name == "finish";
  require(step.kernel, "the step has a kernel");
  return step;
}

lt::Step transfer(const lt::KernelSet& kernels, const char* name, uint32_t slot, size_t size,
                  size_t width) {
  lt::Step step = make_step(kernels, name, "u" + std::to_string(size), width);
  step.first = {slot, uint16_t(size)};
  return step;
}

void check_row(const lt::KernelSet& kernels, const StepCase& test, size_t width, size_t count,
               bool at_end) {
  static Fenced buffers[kSlots], spare;
  const bool stream = below(2), stores = below(2);
  const int splats = (below(2) ? below(8) : 0) | test.takes_splat << 1;  // A bit for each input.
  begin_case("%s %s(%s), params %d %d, width %zu, count %zu, stream %d, splat %d", kernels.name,
             test.name.c_str(), test.type.c_str(), test.params[0], test.params[1], width, count,
             stream, splats);
  char* slots[kSlots] = {};
  lt::StepOperand operands[3] = {};
  for (uint32_t k = 0; k < test.inputs.size(); ++k) {
    const auto [size, draw] = test.inputs[k];
    const bool is_splat = splats >> k & 1;
    operands[k] = {k, uint16_t(is_splat ? 0 : size), is_splat};
    const size_t held = is_splat ? 1 : count;
    slots[k] = buffers[k].place(held * size, at_end);
    for (size_t i = 0; i < held; ++i) draw(slots[k] + i * size);
  }
  for (uint32_t k : {kOut, kCopy}) slots[k] = buffers[k].place(count * test.out_size, at_end);

  std::vector<lt::Step> steps;
  if (!test.loads_itself) steps.push_back(transfer(kernels, "load", 0, test.inputs[0].size, width));
  if (!test.loads_itself) steps.back().first = operands[0];
  steps.push_back(make_step(kernels, test.name, test.type, width));
  steps.back().first = operands[test.loads_itself ? 0 : 1];
  steps.back().second = operands[2];
  std::copy_n(test.params, 2, steps.back().params);
  if (stores) steps.push_back(transfer(kernels, "store", kCopy, test.out_size, width));
  steps.push_back(transfer(kernels, "finish", kOut, test.out_size, width));
  lt::Lookahead lookahead{};
  const lt::Chain chain{steps.data(), steps.size(), width, below(2) ? &lookahead : nullptr};
  std::feclearexcept(FE_ALL_EXCEPT);
  if (count * width >= lt::kRegisters * kernels.vector_bytes)
    kernels.run_chain(chain, slots, count, stream ? &tails : nullptr);
  else
    kernels.run_short_chain(chain, slots, kSlots, count,
                            spare.place(kSlots * (lt::kMaxBlock + sizeof(char*)), true));
  kernels.finish_streaming(&tails);
  require(!test.is_quiet || !std::fetestexcept(FE_ALL_EXCEPT), "no flag is raised");

  for (size_t i = 0; i < count; ++i) {
    const char* inputs[3] = {};
    for (size_t k = 0; k < test.inputs.size(); ++k) inputs[k] = slots[k] + i * operands[k].scale;
    require(test.agrees(inputs, slots[kOut] + i * test.out_size, test.params),
            "each element is the scalar result");
  }
  require(!stores || memcmp(slots[kOut], slots[kCopy], count * test.out_size) == 0,
          "a store keeps the same values");
  for (uint32_t k : {kOut, kCopy}) buffers[k].require_clean_margin();
}

void check_padding_is_quiet(const lt::KernelSet& kernels) {
  for (size_t count = 1; count * 4 < lt::kRegisters * kernels.vector_bytes; ++count) {
    begin_case("%s padding of %zu elements", kernels.name, count);
    std::vector<float> a(count), b(count), out(count);
    // Each quotient is exact, but one of unrelated elements would overflow or underflow.
    for (size_t i = 0; i < count; ++i) a[i] = b[i] = below(2) ? 0x1p100f : 0x1p-100f;
    char* slots[] = {(char*)a.data(), (char*)b.data(), (char*)out.data()};
    std::vector<char> spare(3 * (lt::kMaxBlock + sizeof(char*)));
    lt::Step steps[] = {transfer(kernels, "load", 0, 4, 4), make_step(kernels, "divide", "f4", 4),
                        transfer(kernels, "finish", 2, 4, 4)};
    steps[1].first = {1, 4};
    std::feclearexcept(FE_ALL_EXCEPT);
    kernels.run_short_chain({steps, 3, 4}, slots, 3, count, spare.data());
    require(!std::fetestexcept(FE_ALL_EXCEPT) && out == std::vector<float>(count, 1),
            "padding raises no flag");
  }
}

template <class T>
T apply_op(const std::string& name, T held, T operand) {
  if (name == "load") return operand;
  if (name == "square") return held * held;
  return name == "add"        ? held + operand
         : name == "subtract" ? held - operand
         : name == "multiply" ? held * operand
                              : held;
}

// A product that was not rounded before a sum would show here, since the values are inexact.
template <class T>
void check_pair(const lt::KernelSet& kernels, const std::string& first, const std::string& second,
                int splats) {
  constexpr size_t size = sizeof(T);
  begin_case("%s %s then %s of %s, splats %d", kernels.name, first.c_str(), second.c_str(),
             name_of<T>(), splats);
  const size_t count = 3 * lt::kMaxBlock / size + 5;
  std::vector<T> columns[kSlots];
  char* slots[kSlots];
  for (size_t k = 0; k < kSlots; ++k) {
    for (size_t i = 0; i < count; ++i) columns[k].push_back(T(below(1000)) / 7);
    slots[k] = (char*)columns[k].data();
  }
  std::vector<lt::Step> steps = {transfer(kernels, "load", 0, size, size)};
  for (const std::string& name : {first, second}) {
    const uint32_t slot = steps.size();
    const bool is_splat = splats & slot;
    steps.push_back(make_step(kernels, name, name_of<T>(), size));
    steps.back().first = {slot, uint16_t(is_splat ? 0 : size), is_splat};
    if (steps.back().writes) steps.back().first = {name == "store" ? kCopy : kOut, size};
  }
  if (second != "finish") steps.push_back(transfer(kernels, "finish", kOut, size, size));
  steps[1].kernel = kernels.find_pair(op_named(first), op_named(second), type_named(name_of<T>()));
  require(steps[1].kernel, "the pair has a kernel");
  kernels.run_chain({steps.data(), steps.size(), size, nullptr}, slots, count,
                    below(2) ? &tails : nullptr);
  kernels.finish_streaming(&tails);
  for (size_t i = 0; i < count; ++i) {
    const T between = apply_op(first, columns[0][i], columns[1][splats & 1 ? 0 : i]);
    require(columns[kOut][i] == apply_op(second, between, columns[2][splats & 2 ? 0 : i]),
            "a pair does both steps");
  }
  require(second != "store" || columns[kCopy] == columns[kOut], "a pair stores its value");
}

// Rows are added to one row of sums, step by step or by one kernel. Its ragged end counts once.
template <class T>
void check_sum(const lt::KernelSet& kernels, const std::string& first, const std::string& second,
               bool is_whole) {
  static Fenced buffers[kSlots];
  constexpr size_t size = sizeof(T);
  const size_t block = lt::kRegisters * kernels.vector_bytes / size, rows = 1 + below(4);
  const size_t count = block * (1 + below(3)) + (below(4) ? below(block) : 0);
  begin_case("%s sum of %s then %s of %s, whole %d, count %zu", kernels.name, first.c_str(),
             second.c_str(), name_of<T>(), is_whole, count);
  T* columns[kOut + 1];
  char* slots[kOut + 1];
  int64_t strides[kOut + 1] = {};
  for (size_t k = 0; k <= kOut; ++k) {
    const size_t held = k == kOut ? count : rows * count;
    columns[k] = (T*)(slots[k] = buffers[k].place(held * size, below(2)));
    for (size_t i = 0; i < held; ++i) columns[k][i] = k == kOut ? 0 : T(below(1000)) / 7;
    if (k != kOut) strides[k] = count * size;
  }
  std::vector<T> expected(columns[kOut], columns[kOut] + count);
  const int splats = below(4);
  for (size_t i = 0; i < rows * count; ++i) {
    const auto at = [&](int k) { return columns[k][splats >> k & 1 ? i / count * count : i]; };
    expected[i % count] += apply_op(second, apply_op(first, at(0), at(1)), at(2));
  }
  std::vector<lt::Step> steps = {transfer(kernels, "load", 0, size, size)};
  const std::string names[] = {first, second, "add"};
  for (uint32_t slot = 1; slot <= kOut; ++slot) {
    if (names[slot - 1].empty()) continue;
    steps.push_back(make_step(kernels, names[slot - 1], name_of<T>(), size));
    steps.back().first = {slot, size};
  }
  steps.push_back(transfer(kernels, "finish", kOut, size, size));
  for (size_t k = 0; k < 2; ++k)
    if (splats >> k & 1) steps[k].first = {uint32_t(k), 0, true};
  const lt::RowsKernel run =
      is_whole ? kernels.find_sum(op_named(first), op_named(second), type_named(name_of<T>()))
               : kernels.run_rows;
  require(run, "the sum has a kernel");
  lt::Lookahead lookahead{};
  run({steps.data(), steps.size(), size, below(2) ? &lookahead : nullptr, true}, slots, count, rows,
      strides, kOut + 1);
  require(std::equal(expected.begin(), expected.end(), columns[kOut]), "each term is added once");
  buffers[kOut].require_clean_margin();
}

void check_sums(const lt::KernelSet& kernels) {
  const char* chains[][2] = {{"subtract", "square"}, {"multiply", ""}, {"square", ""}};
  for (const auto& [first, second] : chains)
    for (int turn = 0; turn < 100; ++turn)
      check_sum<float>(kernels, first, second, turn % 2),
          check_sum<double>(kernels, first, second, turn % 2);
}

void check_pairs(const lt::KernelSet& kernels) {
  for (const char* first : {"load", "add", "subtract", "multiply", "square"})
    for (const char* second : {"add", "subtract", "multiply", "square", "store", "finish"})
      for (int splats = 0; splats < 4; ++splats)
        check_pair<float>(kernels, first, second, splats),
            check_pair<double>(kernels, first, second, splats);
}

// Every step in the table has a kernel and a scalar meaning, and there are no other kernels.
void check_table(const lt::KernelSet& kernels, const std::vector<StepCase>& cases) {
  using namespace lt;
  for (int op = 0; op < kOpCount; ++op) {
    for (int type = 0; type <= kOpaque; ++type) {
      const OpTraits& row = kOperations[op];
      const std::string type_name = name_of(Type(type));
      begin_case("%s %s(%s) in the table", kernels.name, row.name, type_name.c_str());
      const bool is_listed = row.types >> type & 1,
                 is_transfer = op == kLoad || op == kStore || op == kFinish || op == kNoteFlags;
      const bool is_lacking = (op == kToHalf || (op == kToSingle && type == kF2)) &&
                              strcmp(kernels.name, "baseline") == 0;
      require(bool(kernels.find_step(Op(op), Type(type), 8)) == (is_listed && !is_lacking),
              "the table says which steps there are");
      const auto covers = [&](const StepCase& test) {
        return test.name == row.name && test.type == type_name;
      };
      require(!is_listed || is_transfer || std::any_of(cases.begin(), cases.end(), covers),
              "the step has a scalar meaning");
    }
  }
}

}  // namespace

size_t check_steps(const lt::KernelSet& kernels) {
  size_t done = 0;
  const std::vector<StepCase> cases = all_step_cases();
  check_table(kernels, cases);
  check_padding_is_quiet(kernels);
  check_pairs(kernels);
  check_sums(kernels);
  for (const StepCase& test : cases) {
    size_t widest = test.out_size;
    for (const Column& input : test.inputs) widest = std::max(widest, input.size);
    if (test.is_optional && !kernels.find_step(op_named(test.name), type_named(test.type), 8))
      continue;
    for (size_t width = widest; width <= 8; width *= 2) {
      const size_t block = lt::kRegisters * kernels.vector_bytes / width;
      for (size_t count :
           {size_t(1), 1 + below(block), block - 1, block, block + 1, 2 * block + below(3 * block)})
        for (bool at_end : {false, true}) check_row(kernels, test, width, count, at_end), ++done;
    }
  }
  return done;
}
