// The thread pool and the buffer cache under many callers, for ThreadSanitizer.
#include <sys/wait.h>

#include <atomic>
#include <cfenv>
#include <thread>
#include <vector>

#include "check.h"
#include "runtime/buffer_cache.h"
#include "runtime/pool.h"
#include "runtime/tasks.h"

namespace {

// Only the counters are atomic, so the pool alone has to order the other accesses.
struct Job {
  std::vector<int> values;
  int rounding;
  std::atomic<int> calls{0}, seats{0};
  lt::Tasks tasks{};
};

std::atomic<int> shared_jobs{0};

void work(void* context, int seat) {
  Job& job = *static_cast<Job*>(context);
  job.calls.fetch_add(1, std::memory_order_relaxed);
  require(std::fegetround() == job.rounding, "a worker rounds as its caller does");
  require(!(job.seats.fetch_or(1 << seat, std::memory_order_relaxed) >> seat & 1),
          "each call has a seat of its own");
  for (size_t i, turn = 0; job.tasks.claim(seat, turn, i);) {
    job.values[i] += int(i);
    if (i % 32 == 31) usleep(1);
  }
}

void run_jobs(int count) {
  for (int round = 0; round < count; ++round) {
    const int helpers = round % 5;
    Job job{std::vector<int>(round % 97, round), round % 2 ? FE_UPWARD : FE_TONEAREST};
    std::fesetround(job.rounding);
    job.tasks.divide(job.values.size(), helpers + 1);
    lt::run_on_pool(work, &job, helpers);
    require(job.tasks.left() == 0, "no task is left");
    for (size_t i = 0; i < job.values.size(); ++i)
      require(job.values[i] == round + int(i), "each task runs once");
    require(job.calls >= 1 && job.calls <= helpers + 1, "no more threads join than were asked for");
    shared_jobs += job.calls > 1;
    if (round % 50 == 0) usleep(500);  // Long enough for the workers to fall asleep.
  }
}

// One caller keeps its job open, without a worker in it, until a worker has joined the other's.
void check_second_caller_gets_help() {
  static std::atomic<bool> is_open{false}, was_helped{false};
  const lt::Work hold = [](void*, int seat) {
    for (is_open = true; !seat && !was_helped;) usleep(100);
  };
  const lt::Work await_help = [](void*, int seat) {
    if (seat) was_helped = true;
    while (!was_helped) usleep(100);
  };
  std::thread first([&] { lt::run_on_pool(hold, nullptr, 1); });
  while (!is_open) usleep(100);
  lt::run_on_pool(await_help, nullptr, 1);
  first.join();
}

void fork_and_wait() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  require(child > 0 && waitpid(child, nullptr, 0) == child, "a fork returns");
}

void recycle_buffers(int count, char mark) {
  for (int round = 0; round < count; ++round) {
    const size_t size = lt::kLargeBuffer + round % 7 * 20000;
    char* buffer = static_cast<char*>(lt::allocate_buffer(nullptr, size));
    buffer[0] = buffer[size - 1] = mark;
    std::this_thread::yield();
    require(buffer[0] == mark && buffer[size - 1] == mark, "a buffer has one owner");
    lt::release_buffer(nullptr, buffer, size);
    if (round % 100 == 0) lt::empty_buffer_cache();
  }
}

}  // namespace

int main() {
  alarm(300);  // A lost wake-up would otherwise hang.
  begin_case("the pool");
  run_jobs(2000);
  require(shared_jobs > 0, "workers take part");
  check_second_caller_gets_help();
  for (int i = 0; i < 20; ++i) fork_and_wait(), run_jobs(10);
  std::vector<std::thread> callers;
  for (char mark = 1; mark <= 8; ++mark)
    callers.emplace_back([mark] { run_jobs(1500), recycle_buffers(500, mark); });
  for (int i = 0; i < 20; ++i) fork_and_wait();
  for (std::thread& caller : callers) caller.join();
  printf("pool: 14200 jobs are right, %d of them shared with workers\n", shared_jobs.load());
}
