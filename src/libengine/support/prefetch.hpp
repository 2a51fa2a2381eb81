// Starts a cache miss early.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace filldown {

/// Takes a cache line for each 64 bytes of `size`, or part of them. There need be no such bytes, nor any object.
inline void prefetch(const void* object, std::size_t size) {
    constexpr std::size_t cache_line = 64;
    const auto start = std::bit_cast<std::uintptr_t>(object);
    for (std::size_t offset = 0; offset < size; offset += cache_line)
        __builtin_prefetch(std::bit_cast<const void*>(start + offset));
    // Or g++ takes a function that only prefetches for one without effect, and drops its calls.
    asm volatile("");
}

}  // namespace filldown
