// All that differs between operating systems: posix.cpp and windows.cpp each define it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#if defined(_WIN32)
#define LT_EXPORT extern "C" __declspec(dllexport)
#else
#define LT_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace lt::system {

// Threads.

struct Thread {
  void (*main)(void*);
  void* argument;
  uintptr_t handle;
  bool is_placed;
};

// It receives no signals. `thread` must stay where it is. False if the system has no room for one.
bool start(Thread& thread);
void join(Thread& thread);

// A thread may inherit the CPUs of a creator that is pinned to one. This gives threads those of the
// process, if they are new or those have changed. One caller at a time.
void keep_to_process_cpus(Thread* threads, int count);

void around_fork(void (*before)(), void (*in_child)());

// The calling thread's working memory, kept between passes. Null if there is none to be had.
// It starts a cache line into a page, and that line holds its size.
constexpr size_t kScratchPage = 4096, kScratchHeader = 64;
char* thread_scratch(size_t size);

// Memory.

// Whether the process's allocations are capped, rather than its pages.
bool is_memory_limited();
// The bytes that the machine has, or has free where that is told in one call.
int64_t memory_size();
// That of the first CPU's data cache at a level from 1 to 3. It is 0 if the system does not say.
int64_t cache_size(int level);
// The name by which to open the file that is mapped there, in UTF-8. Empty if there is none.
// Linux has a list that tells more, so it is not asked this.
std::string file_mapped_at(uintptr_t address);

// Code.

struct Library {
  const void* base;  // Null if the address is in none.
  std::string path;  // With forward slashes.
};

Library library_at(uintptr_t address);
// Gives `visit` the nearest return addresses, innermost first, until it returns false.
void walk_stack(bool (*visit)(uintptr_t address, void* context), void* context);

}  // namespace lt::system
