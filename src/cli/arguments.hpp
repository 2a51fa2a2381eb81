// What was typed after a command's name.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace filldown::cli {

struct option {
    std::string_view name;   ///< "verbatim", or "output,o" with a one-letter form.
    std::string_view value;  ///< What the help calls its value; empty for a flag.
    std::string_view help;
    bool repeats = false;
};

struct option_group {
    std::string_view heading;
    std::vector<option> options;
};

class arguments {
public:
    /// Throws usage_failure for an option that is unknown, lacks its value, or is wrongly given twice. With
    /// `formula_operands`, a word such as -2^2 is an operand.
    arguments(std::span<const std::string> words, std::span<const option_group> known, bool formula_operands);

    const std::vector<std::string>& operands() const { return operands_; }

    // Options are named by their long form, without the dashes.
    bool has(std::string_view name) const { return options_.contains(name); }
    std::optional<std::string> value(std::string_view name) const;
    std::span<const std::string> values(std::string_view name) const;
    /// For values that become formulas or cells. Throws usage_failure unless they are UTF-8.
    std::span<const std::string> texts(std::string_view name) const;
    /// Throws usage_failure unless the value is a whole number from `least` to `most`.
    std::optional<std::size_t> number(std::string_view name, std::size_t least, std::size_t most) const;
    /// The index of the value among `choices`. Throws usage_failure if it is none of them.
    std::optional<std::size_t> choice(std::string_view name, const std::vector<std::string_view>& choices) const;

private:
    std::vector<std::string> operands_;
    std::map<std::string, std::vector<std::string>, std::less<>> options_;
};

/// The options as --help lists them.
std::string describe(std::span<const option_group> groups);

}  // namespace filldown::cli
