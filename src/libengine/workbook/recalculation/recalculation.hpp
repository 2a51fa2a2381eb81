// Brings a model up to date, pass after pass.
#pragma once

#include <set>

#include "workbook/recalculation/results.hpp"

namespace filldown {

/// What a data table needs while other values stand in its input cells.
struct restriction {
    std::vector<bool> wanted_nodes;  ///< Unless it is empty, the others stay out of date.
    std::vector<address> pinned;     ///< Their formulas, if they have any, are not computed.
};

class recalculation {
public:
    explicit recalculation(model& state) : model_(state) {}

    /// Throws `cancellation` if the progress hook says to stop.
    void run();
    /// Computes what is out of date, but for data tables.
    void settle(const restriction& only = {});

private:
    std::vector<task> take_tasks(const restriction& only);
    void add_rows(std::vector<task>& tasks, const node& holder, const area& cells) const;
    void compute_tables();

    model& model_;
    resize_counts resizes_;
    std::set<node_id> due_tables_;
};

}  // namespace filldown
