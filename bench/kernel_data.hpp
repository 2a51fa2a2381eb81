// The data and the report lines that the kernels' benchmark shares with its CUB peer. NumPy's side has the same.
#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

namespace bench {

inline std::uint64_t scrambled(std::uint64_t index) {
    std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    return (bits ^ bits >> 27) * 0x94d049bb133111eb;
}

struct kernel_data {
    explicit kernel_data(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            positions.push_back(static_cast<std::uint32_t>(i));
            words.push_back(static_cast<std::uint32_t>(scrambled(i) >> 32));
            few.push_back(words.back() % 1000);
            indices.push_back(static_cast<std::uint32_t>(words.back() % count));
            reals.push_back(static_cast<double>(static_cast<std::int64_t>(scrambled(i)) >> 11) * 0x1p-52);
        }
    }

    std::vector<std::uint32_t> positions, words, few, indices;
    std::vector<double> reals;  ///< From -1 to 1.
};

/// The least that `seconds` returns, over a few runs.
template <class Timed>
double best_of(int runs, const Timed& seconds) {
    double best = seconds();
    while (--runs > 0) best = std::min(best, seconds());
    return best;
}

/// Prints the job's name, its seconds and a checksum of its result that depends on the order.
template <class Element>
void report(const char* job, double seconds, const std::vector<Element>& result) {
    std::uint64_t checksum = 0;
    for (std::size_t i = 0; i < result.size(); ++i) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &result[i], sizeof(Element));
        checksum += (i + 1) * bits;
    }
    std::printf("%s %.9f %" PRIu64 "\n", job, seconds, checksum);
}

}  // namespace bench
