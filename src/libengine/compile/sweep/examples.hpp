// The example lanes of a sweep, whose terms may also be calls on the host and tables.
#pragma once

#include "compile/example_lanes.hpp"
#include "compile/sweep/lookup_tables.hpp"

namespace filldown {

/// Throws not_vectorizable if the examples take too much memory.
class example_scenarios final : public example_lanes {
public:
    example_scenarios(const traced_model& model, const lookup_tables& tables, std::size_t count)
        : example_lanes(model.terms, count), model_(model), tables_(tables) {}

private:
    std::vector<term> other_sources(term value) const override;
    void compute(term value) override;
    std::optional<cell> shared_value(term operand) const override;

    const traced_model& model_;
    const lookup_tables& tables_;
};

}  // namespace filldown
