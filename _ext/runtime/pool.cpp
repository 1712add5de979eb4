#include "pool.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <iterator>
#include <mutex>
#include <new>

#include "../system/system.h"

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
    prepare_workers(helpers);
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
      while (started_) system::join(workers_[--started_]);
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

  // They serve every caller, so they keep to the CPUs of the process, and not of their creator.
  void prepare_workers(int count) {
    const std::lock_guard<std::mutex> lock(starting_);
    for (; started_ < std::min(count, kMostWorkers); ++started_) {
      workers_[started_] = {[](void* pool) { static_cast<Pool*>(pool)->serve(); }, this, 0, false};
      if (!system::start(workers_[started_])) break;
    }
    system::keep_to_process_cpus(workers_, started_);
  }

  void serve() {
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
  system::Thread workers_[kMostWorkers];
};

// Never destroyed, since workers may outlive main. Idle workers end before a fork, so that the
// process forks with one thread, which Python would otherwise warn of. A forked child has none of
// the workers and may inherit a held lock, so it builds a new pool over the old one.
alignas(Pool) char pool_memory[sizeof(Pool)];
Pool* const pool = [] {
  system::around_fork([] { pool->stop_if_idle(); }, [] { new (pool_memory) Pool; });
  return new (pool_memory) Pool;
}();

}  // namespace

void run_on_pool(Work work, void* context, int helpers) {
  if (helpers > 0) pool->run(work, context, helpers);
  else work(context, 0);
}

}  // namespace lt
