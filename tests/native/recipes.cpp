// The cache of shuffle recipes under many callers, and across forks.
#include <sys/wait.h>

#include <atomic>
#include <thread>
#include <vector>

#include "check.h"
#include "runtime/move_plan.h"

namespace {

// Mirrors short rows. There are more such patterns than the cache holds.
bool mirrors(const lt::KernelSet& kernels, size_t pattern) {
  const ptrdiff_t width = 2 + pattern % 13, rows = 32, pitch = width + pattern / 13 % 13;
  char src[1024], dst[1024];
  for (size_t i = 0; i < sizeof src; ++i) src[i] = char(i * 7 + i / 256);
  const lt::Axis axes[] = {{rows, pitch, width}, {width, -1, 1}};
  lt::MovePlan(kernels, axes, 2, 1, false).run(src + width - 1, dst, {});
  for (ptrdiff_t i = 0; i < rows * width; ++i)
    if (dst[i] != src[i / width * pitch + width - 1 - i % width]) return false;
  return true;
}

}  // namespace

void check_recipe_cache(const lt::KernelSet& kernels, int forks) {
  begin_case("%s recipes from several threads", kernels.name);
  std::atomic<bool> is_done{false};
  std::vector<std::thread> threads;
  for (size_t stride : {1, 5})
    threads.emplace_back([&, stride] {
      for (size_t i = 0; i < 400 || !is_done; ++i)
        require(mirrors(kernels, i * stride), "each thread gets its own recipe");
    });
  for (int i = 0; i < forks; ++i) {
    const pid_t child = fork();
    if (child == 0) alarm(20), _exit(!mirrors(kernels, i));
    int status = 1;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0,
            "a forked child can plan");
  }
  is_done = true;
  for (std::thread& thread : threads) thread.join();
}
