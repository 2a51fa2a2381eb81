// What terms are in a few of their lanes, which tells the compiler which cases are worth compiling.
#pragma once

#include <algorithm>

#include "compile/term_graph.hpp"

namespace filldown {

class example_lanes {
public:
    example_lanes(const term_graph& terms, std::size_t count) : terms_(terms), count_(count) {}
    virtual ~example_lanes() = default;

    std::size_t size() const { return count_; }
    void add_input(term input, std::span<const cell> values) {
        values_[input.index].assign(values.begin(), values.end());
    }
    /// Of a term that is made of inputs and constants.
    std::span<const cell> of(term value);
    bool is_steady(term value) {
        const std::span<const cell> values = of(value);
        return std::ranges::count(values, values[0]) == std::ssize(values);
    }

protected:
    /// The terms that one is computed from, apart from its operands.
    virtual std::vector<term> other_sources(term /*value*/) const { return {}; }
    /// Its sources have been computed.
    virtual void compute(term value);
    /// An operand that is the same in all the examples.
    virtual std::optional<cell> shared_value(term operand) const { return terms_.constant_value(operand); }

    absl::flat_hash_map<std::uint32_t, std::vector<cell>> values_;

private:
    const term_graph& terms_;
    std::size_t count_;
};

}  // namespace filldown
