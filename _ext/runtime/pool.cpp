#include "pool.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <new>

namespace lt {
namespace {

// Waking a sleeping thread takes as long as a small job, so both sides spin for a moment first.
template <class Ready>
bool spin_until(Ready ready) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  do {
    for (int i = 0; i < 32; ++i) {
      if (ready()) return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      __asm__ volatile("yield");
#endif
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

class Pool {
 public:
  void run(Work work, void* context, int helpers) {
    if (busy_.exchange(true)) return work(context);
    while (started_ < helpers && start_worker()) ++started_;
    work_ = work;
    context_ = context;
    std::fegetenv(&environment_);
    seats_ = helpers;
    wake(sleepers_, has_work_, helpers);
    work(context);
    seats_ = 0;  // Workers that have not woken by now are not waited for.
    wait(waiters_, is_done_, [&] { return working_ == 0; });
    busy_ = false;
  }

 private:
  template <class Ready>
  void wait(std::atomic<int>& sleeping, std::condition_variable& signal, Ready ready) {
    if (spin_until(ready)) return;
    std::unique_lock<std::mutex> lock(mutex_);
    ++sleeping;
    signal.wait(lock, ready);
    --sleeping;
  }

  void wake(std::atomic<int>& sleeping, std::condition_variable& signal, int count) {
    if (sleeping == 0) return;
    { std::lock_guard<std::mutex> lock(mutex_); }
    if (count >= sleeping) return signal.notify_all();
    while (count--) signal.notify_one();
  }

  bool start_worker() {
    // The C library aborts if it cannot allocate a library's thread-local storage, which a loop
    // may need. So a worker starts only if there is room for more than its stack.
    constexpr size_t kHeadroom = 4 << 20;
    void* room = mmap(nullptr, kHeadroom, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (room == MAP_FAILED) return false;
    sigset_t all, before;  // Signals belong to the interpreter's threads.
    sigfillset(&all);
    for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    const auto main = [](void* pool) -> void* { static_cast<Pool*>(pool)->serve(); };
    const bool started = pthread_create(&thread, nullptr, main, this) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    munmap(room, kHeadroom);
    if (started) pthread_detach(thread);
    return started;
  }

  [[noreturn]] void serve() {
#if defined(__linux__)
    pthread_setname_np(pthread_self(), "lazytensor");
#endif
    for (;;) {
      wait(sleepers_, has_work_, [&] { return seats_ > 0; });
      ++working_;  // Before taking a seat, so that the caller cannot leave in between.
      int seats = seats_;
      while (seats > 0 && !seats_.compare_exchange_weak(seats, seats - 1)) continue;
      if (seats > 0) {
        std::fesetenv(&environment_);  // The caller's rounding and flush-to-zero modes.
        work_(context_);
      }
      if (--working_ == 0) wake(waiters_, is_done_, 1);
    }
  }

  std::atomic<bool> busy_{false};
  std::atomic<int> seats_{0}, working_{0}, sleepers_{0}, waiters_{0};
  std::mutex mutex_;
  std::condition_variable has_work_, is_done_;
  int started_ = 0;
  Work work_ = nullptr;
  void* context_ = nullptr;
  std::fenv_t environment_{};
};

// Never destroyed, since workers may outlive main. A forked child has none of the workers and may
// inherit a held lock, so it builds a new pool over the old one.
alignas(Pool) char pool_memory[sizeof(Pool)];
Pool* const pool = [] {
  pthread_atfork(nullptr, nullptr, [] { new (pool_memory) Pool; });
  return new (pool_memory) Pool;
}();

}  // namespace

void run_on_pool(Work work, void* context, int helpers) {
  if (helpers > 0) pool->run(work, context, helpers);
  else work(context);
}

}  // namespace lt
