// The fixed jobs of `filldown selftest`. Their inputs are the same on every machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "filldown/engine.hpp"

namespace filldown::cli::selftest {

/// Thrown by a job that the engine cannot run.
struct skipped {
    std::string reason;
};

struct outcome {
    template <class Element>
    outcome(const std::vector<Element>& result, const std::vector<Element>& reference) : count(result.size()) {
        add(result, reference);
    }

    /// For a job with a second array of results.
    template <class Element>
    void add(const std::vector<Element>& result, const std::vector<Element>& reference) {
        result_bytes.append(reinterpret_cast<const char*>(result.data()), result.size() * sizeof(Element));
        reference_bytes.append(reinterpret_cast<const char*>(reference.data()), reference.size() * sizeof(Element));
    }

    std::size_t count;
    std::string result_bytes, reference_bytes;
};

struct job {
    std::string_view name;
    outcome (*run)(const engine&);
};

/// The jobs that are callers' shaders.
std::span<const job> shader_jobs();

inline void check_or_skip(const status& ended) {
    if (ended.code == status_code::unsupported) throw skipped{ended.message};
    check(ended);
}

/// Words, or reals between 0 and 1. The standard fixes the generator's output, but not that of its distributions.
template <class Element>
std::vector<Element> seeded(std::size_t count, std::uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<Element> elements(count);
    for (Element& element : elements) {
        const auto word = static_cast<std::uint32_t>(random());
        if constexpr (std::is_integral_v<Element>) {
            element = word;
        } else {
            element = static_cast<Element>((word >> 8) + 1) / (1 << 24);
        }
    }
    return elements;
}

inline array_ref on_host(std::vector<std::uint32_t>& words) {
    return {.host = words.data(), .type = element_type::uint32, .count = words.size()};
}

inline array_ref on_host(std::vector<float>& reals) {
    return {.host = reals.data(), .type = element_type::float32, .count = reals.size()};
}

}  // namespace filldown::cli::selftest
