// Uninitialised memory from a pool: faulting in fresh pages costs more than most column operations do.
#pragma once

#include <cstddef>
#include <memory>

namespace filldown {

struct return_to_pool {
    void operator()(void* memory) const noexcept;
};

template <class T>
using pooled = std::unique_ptr<T[], return_to_pool>;

/// Aligned to a cache line.
void* allocate_pooled_bytes(std::size_t size);

template <class T>
pooled<T> allocate_pooled(std::size_t count) {
    return pooled<T>(static_cast<T*>(allocate_pooled_bytes(count * sizeof(T))));
}

}  // namespace filldown
