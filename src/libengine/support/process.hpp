// What a forked child must not share with its parent.
#pragma once

#include <cstdint>

namespace filldown {

/// How many forks lie between this process and the one that loaded the library.
std::uint32_t fork_depth();

/// A seed for RAND that no other call gives, in this process or in a child.
std::uint64_t fresh_seed();

}  // namespace filldown
