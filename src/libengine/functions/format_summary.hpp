// Sums up a number format as CELL does.
#pragma once

#include <string>
#include <string_view>

namespace filldown {

struct format_summary {
    explicit format_summary(std::string_view code);

    std::string kind;  ///< "G", "F2", ",0", "C2", "P0", "S2", or "D1" to "D9".
    bool colours_negatives, brackets_positives;

    std::string text() const { return kind + (colours_negatives ? "-" : "") + (brackets_positives ? "()" : ""); }
};

}  // namespace filldown
