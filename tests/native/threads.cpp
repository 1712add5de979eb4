// The thread pool and the buffer cache under many callers, for ThreadSanitizer.
#include <atomic>
#include <cfenv>
#include <thread>
#include <vector>

#include "check.h"
#include "runtime/buffer_cache.h"
#include "runtime/pool.h"

namespace {

// Only the counters are atomic, so the pool alone has to order the other accesses.
struct Job {
  std::vector<int> values;
  int rounding;
  std::atomic<size_t> next{0};
  std::atomic<int> calls{0};
};

std::atomic<int> shared_jobs{0};

void work(void* context) {
  Job& job = *static_cast<Job*>(context);
  job.calls.fetch_add(1, std::memory_order_relaxed);
  require(std::fegetround() == job.rounding, "a worker rounds as its caller does");
  for (size_t i; (i = job.next.fetch_add(1, std::memory_order_relaxed)) < job.values.size();) {
    job.values[i] += int(i);
    if (i % 32 == 31) usleep(1);
  }
}

void run_jobs(int count) {
  for (int round = 0; round < count; ++round) {
    const int helpers = round % 5;
    Job job{std::vector<int>(round % 97, round), round % 2 ? FE_UPWARD : FE_TONEAREST};
    std::fesetround(job.rounding);
    lt::run_on_pool(work, &job, helpers);
    for (size_t i = 0; i < job.values.size(); ++i) require(job.values[i] == round + int(i), "each task runs once");
    require(job.calls >= 1 && job.calls <= helpers + 1, "no more threads join than were asked for");
    shared_jobs += job.calls > 1;
    if (round % 50 == 0) usleep(500);  // Long enough for the workers to fall asleep.
  }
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
  std::vector<std::thread> callers;
  for (char mark = 1; mark <= 8; ++mark) callers.emplace_back([mark] { run_jobs(1500), recycle_buffers(500, mark); });
  for (std::thread& caller : callers) caller.join();
  printf("pool: 14000 jobs are right, %d of them shared with workers\n", shared_jobs.load());
}
