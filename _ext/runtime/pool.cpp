#include "pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <iterator>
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

// One caller's job. It has two lines to itself, since CPUs fetch lines in pairs.
struct alignas(128) Offer {
  std::atomic<bool> is_taken{false};
  std::atomic<int> seats{0}, working{0};
  Work work = nullptr;
  void* context = nullptr;
  std::fenv_t environment{};
};

class Pool {
 public:
  void run(Work work, void* context, int helpers) {
    Offer* offer = offers_;
    while (offer != std::end(offers_) && offer->is_taken.exchange(true)) ++offer;
    if (offer == std::end(offers_)) return work(context, 0);
    if (started_ < helpers) start_workers(helpers);
    place_workers();
    offer->work = work;
    offer->context = context;
    std::fegetenv(&offer->environment);
    offer->seats = helpers;
    wake(sleepers_, has_work_, helpers);
    work(context, 0);
    offer->seats = 0;  // Workers that have not woken by now are not waited for.
    wait(waiters_, is_done_, [&] { return offer->working == 0; });
    offer->is_taken = false;
  }

  // Busy workers are left alone: one may be waiting for the GIL, which the caller may hold.
  void stop_if_idle() {
    Offer* offer = offers_;
    while (offer != std::end(offers_) && !offer->is_taken.exchange(true)) ++offer;
    if (offer == std::end(offers_)) {
      is_stopping_ = true;
      wake(sleepers_, has_work_, kMostWorkers);
      while (started_) pthread_join(workers_[--started_], nullptr);
      placed_ = 0;
      is_stopping_ = false;
    }
    while (offer != offers_) (--offer)->is_taken = false;
  }

 private:
  static constexpr int kMostWorkers = 1024, kMostCallers = 4;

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
    {
      std::lock_guard<std::mutex> lock(mutex_);
    }
    if (count >= sleeping) return signal.notify_all();
    while (count--) signal.notify_one();
  }

  void start_workers(int count) {
    const std::lock_guard<std::mutex> lock(starting_);
    while (started_ < std::min(count, kMostWorkers) && start_worker(workers_[started_])) ++started_;
  }

  // A thread inherits the CPUs of its creator, which may be pinned to one. Workers serve every
  // caller, so they keep to those of the process: its main thread's.
  void place_workers() {
#if defined(__linux__)
    cpu_set_t cpus;
    if (sched_getaffinity(getpid(), sizeof cpus, &cpus) != 0) return;
    const std::lock_guard<std::mutex> lock(starting_);
    if (!CPU_EQUAL(&cpus, &cpus_)) placed_ = 0;
    cpus_ = cpus;
    while (placed_ < started_) pthread_setaffinity_np(workers_[placed_++], sizeof cpus, &cpus);
#endif
  }

  bool start_worker(pthread_t& thread) {
    // The C library aborts if it cannot allocate a library's thread-local storage, which a loop
    // may need. So a worker starts only if there is room for more than its stack.
    constexpr size_t kHeadroom = 4 << 20;
    void* room = mmap(nullptr, kHeadroom, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (room == MAP_FAILED) return false;
    sigset_t all, before;  // Signals belong to the interpreter's threads.
    sigfillset(&all);
    for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto main = [](void* pool) -> void* {
      return static_cast<Pool*>(pool)->serve(), nullptr;
    };
    const bool started = pthread_create(&thread, nullptr, main, this) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    munmap(room, kHeadroom);
    return started;
  }

  void serve() {
#if defined(__linux__)
    pthread_setname_np(pthread_self(), "lazytensor");
#endif
    const auto has_seats = [](const Offer& offer) { return offer.seats > 0; };
    while (!is_stopping_) {
      wait(sleepers_, has_work_,
           [&] { return is_stopping_ || std::any_of(offers_, std::end(offers_), has_seats); });
      for (Offer& offer : offers_)
        if (has_seats(offer)) help(offer);
    }
  }

  void help(Offer& offer) {
    ++offer.working;  // Before taking a seat, so that the caller cannot leave in between.
    int seat = offer.seats;
    while (seat > 0 && !offer.seats.compare_exchange_weak(seat, seat - 1)) continue;
    if (seat > 0) {
      std::fesetenv(&offer.environment);  // The caller's rounding and flush-to-zero modes.
      offer.work(offer.context, seat);
    }
    if (--offer.working == 0) wake(waiters_, is_done_, kMostCallers);
  }

  Offer offers_[kMostCallers];
  std::atomic<bool> is_stopping_{false};
  std::atomic<int> started_{0}, sleepers_{0}, waiters_{0};
  std::mutex mutex_, starting_;
  std::condition_variable has_work_, is_done_;
  pthread_t workers_[kMostWorkers];
  int placed_ = 0;  // How many of them have been given `cpus_`.
#if defined(__linux__)
  cpu_set_t cpus_{};
#endif
};

// Never destroyed, since workers may outlive main. Idle workers end before a fork, so that the
// process forks with one thread, which Python would otherwise warn of. A forked child has none of
// the workers and may inherit a held lock, so it builds a new pool over the old one.
alignas(Pool) char pool_memory[sizeof(Pool)];
Pool* const pool = [] {
  pthread_atfork([] { pool->stop_if_idle(); }, nullptr, [] { new (pool_memory) Pool; });
  return new (pool_memory) Pool;
}();

}  // namespace

void run_on_pool(Work work, void* context, int helpers) {
  if (helpers > 0) pool->run(work, context, helpers);
  else work(context, 0);
}

}  // namespace lt
