// Keeps the most recently used of some things that are slow to build.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "modules/vulkan/digest.hpp"

namespace filldown::vulkan {

template <class Value>
class recent_cache {
public:
    /// `build` returns a shared pointer. It runs outside the lock, so that no thread waits for another's build.
    template <class Build>
    std::shared_ptr<const Value> find_or_build(const digest& key, Build&& build) {
        if (auto found = find(key)) return found;
        std::shared_ptr<const Value> built = build();

        const std::lock_guard lock(mutex_);
        if (entries_.size() >= capacity) {
            entries_.erase(std::min_element(entries_.begin(), entries_.end(), [](const auto& a, const auto& b) {
                return a.second.last_use < b.second.last_use;
            }));
        }
        entries_[key] = {built, ++clock_};
        return built;
    }

private:
    static constexpr std::size_t capacity = 256;

    struct entry {
        std::shared_ptr<const Value> value;
        std::uint64_t last_use;
    };

    std::shared_ptr<const Value> find(const digest& key) {
        const std::lock_guard lock(mutex_);
        const auto found = entries_.find(key);
        if (found == entries_.end()) return nullptr;
        found->second.last_use = ++clock_;
        return found->second.value;
    }

    std::mutex mutex_;
    std::map<digest, entry> entries_;
    std::uint64_t clock_ = 0;
};

}  // namespace filldown::vulkan
