// One file in a workbook's zip archive, kept compressed, and the ways into and out of that form.
#pragma once

#include <cstdint>
#include <ctime>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "filldown/failure.hpp"

struct inflate_state;

namespace filldown::xlsx {

/// Whoever knows the file and the part puts them before the message.
class damage : public failure {
public:
    using failure::failure;
};

/// A part as the archive has it, in chunks that are never joined: fresh memory costs more than a copy does.
struct stored_bytes {
    std::vector<std::string> chunks;
    std::uint64_t size = 0;

    void append(std::string chunk) {
        size += chunk.size();
        if (!chunk.empty()) chunks.push_back(std::move(chunk));
    }
};

class stored_cursor {
public:
    explicit stored_cursor(const stored_bytes& bytes) : chunks_(bytes.chunks) {}

    /// Some of the bytes that come next; none at the end.
    std::string_view next() const { return chunks_.empty() ? "" : std::string_view(chunks_.front()).substr(offset_); }
    /// At most as many as `next` gives.
    void skip(std::size_t count) {
        offset_ += count;
        if (count == 0 || offset_ < chunks_.front().size()) return;
        chunks_ = chunks_.subspan(1);
        offset_ = 0;
    }

private:
    std::span<const std::string> chunks_;
    std::size_t offset_ = 0;
};

struct part {
    std::string name;
    std::shared_ptr<const stored_bytes> stored;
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
    std::size_t inflate(char* out, std::size_t count);
    std::size_t copy(char* out, std::size_t count);

    const part& source_;
    std::unique_ptr<inflate_state> state_;
    stored_cursor unread_;
    std::uint64_t produced_ = 0;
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

part joined_part(std::string name, std::deque<deflated_piece> pieces);
part make_part(std::string name, std::string_view text);

}  // namespace filldown::xlsx
