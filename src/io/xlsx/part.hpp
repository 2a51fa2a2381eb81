// One file in a workbook's zip archive, kept compressed, and the ways into and out of that form.
#pragma once

#include <cstdint>
#include <ctime>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "filldown/failure.hpp"

struct inflate_state;

namespace filldown::xlsx {

/// Whoever knows the file and the part puts them before the message.
class damage : public failure {
public:
    using failure::failure;
};

struct part {
    std::string name;
    std::shared_ptr<const std::string> stored;
    bool is_deflated = true;
    std::uint64_t size = 0;  ///< Once decompressed.
    std::uint32_t crc = 0;
    std::time_t modified = 0;  ///< 0 for a new part.
};

/// Decompresses a part bit by bit, and holds it to its stated size and checksum.
class part_reader {
public:
    explicit part_reader(const part& source);
    ~part_reader();

    /// Appends up to `count` bytes. False if there were none left.
    bool read(std::string& text, std::size_t count);

private:
    void inflate(char* out, std::size_t count);

    const part& source_;
    std::unique_ptr<inflate_state> state_;
    std::uint64_t consumed_ = 0, produced_ = 0;
    std::uint32_t crc_ = 0;
};

/// Throws failure if it is larger than `largest_held_xml`.
std::string contents_of(const part& source);

/// A stretch of a part, compressed on its own so that threads can share the work.
struct deflated_piece {
    std::string stored;
    std::uint64_t size = 0;
    std::uint32_t crc = 0;
};

/// For one thread; it keeps its working memory from piece to piece.
class deflater {
public:
    deflated_piece operator()(std::string_view text);

private:
    std::string scratch_, output_;
};

/// Frees the pieces as it goes.
part joined_part(std::string name, std::deque<deflated_piece> pieces);
part make_part(std::string name, std::string_view text);

}  // namespace filldown::xlsx
