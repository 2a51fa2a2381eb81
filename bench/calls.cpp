// The time of one call of a compiled formula, for bench/calls.py to compare with. Usage: bench-calls ROWS FORMULA
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "filldown/formula.hpp"

int main(int count, char** arguments) try {
    if (count != 3) throw std::invalid_argument("usage: bench-calls ROWS FORMULA");
    std::vector<double> a(std::stoul(arguments[1]));
    std::iota(a.begin(), a.end(), 1.0);
    const std::vector<double> b = a;
    const filldown::formula formula(arguments[2]);

    std::chrono::duration<double> best = std::chrono::hours(1);
    for (int round = 0; round < 200; ++round) {
        const auto start = std::chrono::steady_clock::now();
        formula.evaluate({{"a", a}, {"b", b}});
        best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
    }
    fmt::print("{}\n", best.count());
} catch (const std::exception& cause) {
    fmt::print(stderr, "{}\n", cause.what());
    return 1;
}
