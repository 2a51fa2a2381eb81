// Threads for a forked child. TBB cannot start again there: it counts on workers that are gone, and one of them may
// have held a lock.
#pragma once

#include <cstddef>

#include "support/function_ref.hpp"

namespace filldown {

/// Calls `body(index)` for each index below `count`, on up to `threads` threads with the caller's. A loop that finds
/// them busy, as a nested one does, runs on the caller's alone.
void share_among_child_threads(std::size_t count, std::size_t threads, function_ref<void(std::size_t)> body);

}  // namespace filldown
