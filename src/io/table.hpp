// A table with a header row, as it is read from or written to a file of any format.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "value/buffer.hpp"
#include "value/text_pool.hpp"

namespace filldown {

struct table_rows {
    std::size_t count = 0;
    /// One for each column of the table. A column that nobody wants may have no storage.
    std::vector<slice> columns;
};

struct row_request {
    static constexpr std::size_t all_rows = std::numeric_limits<std::size_t>::max();

    text_pool& texts;
    /// For each column, whether its cells are wanted.
    std::vector<bool> wanted;
    /// Unless it is `all_rows`, a source may give more or fewer.
    std::size_t about_rows = all_rows;
    date_system dates = date_system::from_1900;
};

class table_source {
public:
    virtual ~table_source() = default;

    /// As the file has it.
    virtual std::span<const std::string> header() const = 0;
    /// The rows that come next; none at the end.
    virtual table_rows read_rows(const row_request& request) = 0;
};

class table_sink {
public:
    virtual ~table_sink() = default;

    /// How many of the first columns it copies straight from its source, and so needs no cells for.
    virtual std::size_t copied_columns() const = 0;
    /// The rows that its source read last, with the new columns after the source's own.
    virtual void write_rows(const table_rows& rows, const text_pool& texts) = 0;
    /// Without this, no file is created or changed.
    virtual void commit() = 0;
};

}  // namespace filldown
