// Which number format each cell has. Only dates in a table and "precision as displayed" need to know.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace filldown {
class number_format;
}

namespace filldown::xlsx {

class document;
struct origin;

/// A style holds down its column until the next change.
struct style_change {
    std::int32_t column, row;
    std::uint32_t style;
};

class style_map {
public:
    style_map() = default;
    explicit style_map(std::vector<style_change> changes);

    std::uint32_t at(std::int32_t row, std::int32_t column) const;

private:
    std::vector<style_change> changes_;
};

/// By their ids, from styles.xml, with the built-in ones.
std::map<std::uint32_t, std::string> format_codes(const document& styles);

class number_formats {
public:
    explicit number_formats(const origin& file);

    /// Null for General.
    const number_format* of_style(std::uint32_t style) const {
        return style < by_style_.size() ? by_style_[style].get() : nullptr;
    }

private:
    std::vector<std::shared_ptr<const number_format>> by_style_;
};

}  // namespace filldown::xlsx
