// Linux and macOS.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdio>
#include <cstdlib>

#include "system.h"

#if defined(__APPLE__)
#include <libproc.h>
#include <sys/sysctl.h>
#endif

namespace lt::system {

bool start(Thread& thread) {
  // The C library aborts if it cannot allocate a library's thread-local storage, which a loop
  // may need. So a thread starts only if there is room for more than its stack.
  constexpr size_t kHeadroom = 4 << 20;
  void* room = mmap(nullptr, kHeadroom, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (room == MAP_FAILED) return false;
  sigset_t all, before;  // Signals belong to the interpreter's threads.
  sigfillset(&all);
  for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto main = [](void* own) -> void* {
#if defined(__linux__)
    pthread_setname_np(pthread_self(), "lazytensor");
#endif
    static_cast<Thread*>(own)->main(static_cast<Thread*>(own)->argument);
    return nullptr;
  };
  pthread_t handle;
  const bool started = pthread_create(&handle, nullptr, main, &thread) == 0;
  if (started) thread.handle = (uintptr_t)handle;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  munmap(room, kHeadroom);
  return started;
}

void join(Thread& thread) { pthread_join((pthread_t)thread.handle, nullptr); }

void keep_to_process_cpus([[maybe_unused]] Thread* threads, [[maybe_unused]] int count) {
#if defined(__linux__)
  static cpu_set_t given;
  cpu_set_t cpus;
  if (sched_getaffinity(getpid(), sizeof cpus, &cpus) != 0) return;
  const bool have_changed = !CPU_EQUAL(&cpus, &given);
  given = cpus;
  for (Thread* thread = threads; thread != threads + count; ++thread) {
    if (have_changed || !thread->is_placed)
      pthread_setaffinity_np((pthread_t)thread->handle, sizeof cpus, &cpus);
    thread->is_placed = true;
  }
#endif
}

void around_fork(void (*before)(), void (*in_child)()) {
  pthread_atfork(before, nullptr, in_child);
}

// Not thread_local: in a loaded library that is allocated on first use, and a failure aborts.
char* thread_scratch(size_t size) {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, std::free) == 0;
  if (!has_key) return nullptr;
  void* block = pthread_getspecific(key);
  if (!block || *static_cast<size_t*>(block) < size) {
    void* larger;
    if (posix_memalign(&larger, kScratchPage, kScratchHeader + size)) return nullptr;
    const bool is_kept = pthread_setspecific(key, larger) == 0;
    std::free(is_kept ? block : larger);
    if (!is_kept) return nullptr;
    *static_cast<size_t*>(block = larger) = size;
  }
  return static_cast<char*>(block) + kScratchHeader;
}

bool is_memory_limited() {
  for (auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return true;
  }
  return false;
}

int64_t memory_size() { return int64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

#if defined(__APPLE__)

int64_t cache_size(int level) {
  constexpr const char* kNames[] = {"hw.l1dcachesize", "hw.l2cachesize", "hw.l3cachesize"};
  int64_t size = 0;
  size_t length = sizeof size;
  return sysctlbyname(kNames[level - 1], &size, &length, nullptr, 0) == 0 ? size : 0;
}

std::string file_mapped_at(uintptr_t address) {
  proc_regionwithpathinfo region;
  const int length =
      proc_pidinfo(getpid(), PROC_PIDREGIONPATHINFO, address, &region, sizeof region);
  const bool is_there = length == sizeof region && region.prp_prinfo.pri_address <= address;
  return is_there ? region.prp_vip.vip_path : "";
}

#else

// The word in one of the files that describe a cache. Empty if there is none.
static std::string cache_detail(int index, const char* name) {
  char path[80], word[32] = "";
  std::snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, name);
  if (FILE* file = std::fopen(path, "re")) {
    if (std::fscanf(file, "%31s", word) != 1) word[0] = 0;
    std::fclose(file);
  }
  return word;
}

int64_t cache_size(int level) {
  for (int index = 0; const int found = std::atoi(cache_detail(index, "level").c_str()); ++index)
    if (found == level && cache_detail(index, "type") != "Instruction")
      return int64_t(std::atoi(cache_detail(index, "size").c_str())) << 10;
  return 0;
}

std::string file_mapped_at(uintptr_t) { return ""; }

#endif

Library library_at(uintptr_t address) {
  Dl_info found;
  return dladdr((void*)address, &found) ? Library{found.dli_fbase, found.dli_fname} : Library{};
}

void walk_stack(bool (*visit)(uintptr_t, void*), void* context) {
  const auto step = [&](_Unwind_Context* frame) { return visit(_Unwind_GetIP(frame), context); };
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* each) {
        return (*static_cast<decltype(&step)>(each))(frame) ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      (void*)&step);
}

}  // namespace lt::system
