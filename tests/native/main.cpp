// Checks every kernel set that this CPU runs. Usage: check [name of the fastest set to expect]
#include <csignal>

#include "check.h"
#include "runtime/isa.h"

int main(int argc, char** argv) {
  for (int fault : {SIGSEGV, SIGBUS, SIGILL})
    signal(fault, [](int number) { require(false, strsignal(number)); });
  const auto sets = lt::runnable_kernel_sets();
  begin_case("the choice of kernels");
  require(!sets.empty() && (argc < 2 || strcmp(sets.back()->name, argv[1]) == 0),
          "the expected set is the fastest");
  for (const lt::KernelSet* kernels : sets) {
    const size_t moves = check_moves(*kernels), steps = check_steps(*kernels);
    printf("%s: %zu moves, %zu chains, %zu folds and %zu masks are right\n", kernels->name, moves,
           steps, check_reducers(*kernels), check_masks(*kernels));
  }
  check_loops();
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  check_recipe_cache(*sets.back(), 0);  // A sanitizer's own allocator may hang in a forked child.
#else
  check_recipe_cache(*sets.back(), 20);
#endif
}
