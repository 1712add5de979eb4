#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
// It comes before the others.
#include <malloc.h>
#include <process.h>
#include <psapi.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "system.h"

namespace lt::system {
namespace {

constexpr DWORD kLongestPath = 32768;

std::string as_utf8(const wchar_t* text, int length) {
  std::string bytes(3 * length, 0);
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text, length, bytes.data(), 3 * length, 0, 0));
  return bytes;
}

}  // namespace

bool start(Thread& thread) {
  const auto main = [](void* own) -> unsigned {
    static_cast<Thread*>(own)->main(static_cast<Thread*>(own)->argument);
    return 0;
  };
  thread.handle = _beginthreadex(nullptr, 0, main, &thread, 0, nullptr);
  return thread.handle;
}

void join(Thread& thread) {
  WaitForSingleObject((HANDLE)thread.handle, INFINITE);
  CloseHandle((HANDLE)thread.handle);
}

// A thread starts with the CPUs of the process, and follows them.
void keep_to_process_cpus(Thread*, int) {}

void around_fork(void (*)(), void (*)()) {}

char* thread_scratch(size_t size) {
  static const DWORD key = FlsAlloc([](void* block) { _aligned_free(block); });
  if (key == FLS_OUT_OF_INDEXES) return nullptr;
  void* block = FlsGetValue(key);
  if (!block || *static_cast<size_t*>(block) < size) {
    void* larger = _aligned_malloc(kScratchHeader + size, kScratchPage);
    if (!larger) return nullptr;
    const bool is_kept = FlsSetValue(key, larger);
    _aligned_free(is_kept ? block : larger);
    if (!is_kept) return nullptr;
    *static_cast<size_t*>(block = larger) = size;
  }
  return static_cast<char*>(block) + kScratchHeader;
}

bool is_memory_limited() {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
  QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof job, nullptr);
  return job.BasicLimitInformation.LimitFlags &
         (JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_JOB_MEMORY);
}

int64_t memory_size() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullAvailPhys;
}

int64_t cache_size(int level) {
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(bytes / sizeof parts[0]);
  if (!GetLogicalProcessorInformation(parts.data(), &bytes)) return 0;
  for (const auto& part : parts)
    if (part.Relationship == RelationCache && part.Cache.Level == level &&
        (part.Cache.Type == CacheData || part.Cache.Type == CacheUnified))
      return part.Cache.Size;
  return 0;
}

std::string file_mapped_at(uintptr_t address) {
  std::vector<wchar_t> name(kLongestPath);
  const int length =
      K32GetMappedFileNameW(GetCurrentProcess(), (void*)address, name.data(), kLongestPath);
  // It starts with the kernel's name for the drive.
  return length ? R"(\\?\GLOBALROOT)" + as_utf8(name.data(), length) : "";
}

Library library_at(uintptr_t address) {
  void* base = nullptr;
  if (!RtlPcToFileHeader((void*)address, &base)) return {};
  std::vector<wchar_t> name(kLongestPath);
  const int length = GetModuleFileNameW((HMODULE)base, name.data(), kLongestPath);
  Library found{base, as_utf8(name.data(), length)};
  std::replace(found.path.begin(), found.path.end(), '\\', '/');
  return found;
}

void walk_stack(bool (*visit)(uintptr_t, void*), void* context) {
  void* addresses[16];
  const int count = RtlCaptureStackBackTrace(0, std::size(addresses), addresses, nullptr);
  for (int k = 0; k < count && visit(uintptr_t(addresses[k]), context); ++k) continue;
}

}  // namespace lt::system
