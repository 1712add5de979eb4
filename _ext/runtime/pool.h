// A small thread pool that survives fork. It starts workers on first use.
#pragma once

namespace lt {

using Work = void (*)(void* context, int seat);

// Calls `work` here and on up to `helpers` workers, and returns when every call has. Each call has
// a seat of its own, 0 here. Several callers share the workers, so `work` must share out the job
// itself: it may be called only once, if the workers are busy or cannot start. It is not noexcept,
// since Python ends a daemon thread by unwinding it if one of its loops asks for the GIL at exit.
void run_on_pool(Work work, void* context, int helpers);

}  // namespace lt
