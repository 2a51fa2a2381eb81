// libzip reads and writes the archive. The parts pass through it still compressed.
#include "io/xlsx/package.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <zip.h>

#include <cstdio>
#include <cstring>
#include <system_error>

#include "io/output_file.hpp"
#include "io/xlsx/limits.hpp"

namespace filldown::xlsx {
namespace {

using namespace std::string_view_literals;

template <auto Release>
struct released_by {
    void operator()(auto* handle) const { Release(handle); }
};
using archive_handle = std::unique_ptr<zip_t, released_by<zip_discard>>;
using source_handle = std::unique_ptr<zip_source_t, released_by<zip_source_free>>;

constexpr std::size_t block_size = 1 << 20;
constexpr std::string_view zip_signature = "PK", compound_signature = "\xD0\xCF\x11\xE0";

std::string key_of(std::string_view name) {
    std::string key(name.substr(name.starts_with('/') ? 1 : 0));
    absl::AsciiStrToLower(&key);
    std::replace(key.begin(), key.end(), '\\', '/');
    return key;
}

/// Stops early if the file does not begin as a workbook of any age does.
std::string bytes_of(const std::string& path) {
    const std::unique_ptr<std::FILE, released_by<std::fclose>> opened(path != "-" ? std::fopen(path.c_str(), "rbe")
                                                                                  : nullptr);
    std::FILE* const file = path != "-" ? opened.get() : stdin;
    struct stat status {};
    if (file == nullptr || fstat(fileno(file), &status) != 0) throw failure(std::generic_category().message(errno));
    std::string bytes;
    for (std::size_t wanted = compound_signature.size(); std::feof(file) == 0;
         wanted = std::max<std::size_t>(status.st_size, 4096)) {
        const std::size_t start = bytes.size();
        bytes.resize(start + wanted);
        bytes.resize(start + std::fread(bytes.data() + start, 1, wanted, file));
        if (std::ferror(file) != 0) throw failure(std::generic_category().message(errno));
        if (!bytes.starts_with(zip_signature) && !bytes.starts_with(compound_signature)) break;
    }
    return bytes;
}

void require_zip(std::string_view bytes) {
    if (bytes.empty()) throw failure("the file is empty, so it is not a workbook");
    if (bytes.starts_with(zip_signature)) return;
    if (!bytes.starts_with(compound_signature)) throw failure("this is not a workbook: an .xlsx file is a zip archive");
    if (bytes.find("E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k"sv) != std::string_view::npos)
        throw failure("the workbook is encrypted; save a copy without a password");
    throw failure("this is an old .xls workbook, or another old Office file; save it as .xlsx");
}

archive_handle open_archive(zip_source_t* source, int flags) {
    archive_handle archive(source != nullptr ? zip_open_from_source(source, flags, nullptr) : nullptr);
    if (archive) zip_source_keep(source);
    return archive;
}

/// `bytes_left` keeps entries that overlap from taking more memory than the file does.
part read_part(zip_t* archive, zip_uint64_t index, std::uint64_t& bytes_left) {
    zip_stat_t entry;
    if (zip_stat_index(archive, index, 0, &entry) != 0) throw damage(zip_strerror(archive));
    if (entry.encryption_method != ZIP_EM_NONE)
        throw failure("the archive is encrypted; save a copy without a password");
    if (entry.comp_method != ZIP_CM_DEFLATE && entry.comp_method != ZIP_CM_STORE)
        throw failure(fmt::format("{} is compressed in a way that workbooks may not use", entry.name));
    if (entry.comp_size > bytes_left) throw damage(fmt::format("{} is larger than the file", entry.name));
    bytes_left -= entry.comp_size;

    std::string stored(entry.comp_size, '\0');
    const std::unique_ptr<zip_file_t, released_by<zip_fclose>> file(zip_fopen_index(archive, index, ZIP_FL_COMPRESSED));
    if (!file || zip_fread(file.get(), stored.data(), stored.size()) != static_cast<zip_int64_t>(stored.size()))
        throw damage(fmt::format("{} cannot be read", entry.name));
    return {entry.name,
            std::make_shared<const std::string>(std::move(stored)),
            entry.comp_method == ZIP_CM_DEFLATE,
            entry.size,
            entry.crc,
            entry.mtime};
}

/// Hands libzip a part with the facts that let it copy the bytes as they are.
struct raw_source {
    const part& source;
    std::size_t offset = 0;

    void describe(zip_stat_t& entry) const {
        constexpr std::time_t start_of_2000 = 946'728'000;
        zip_stat_init(&entry);
        entry.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC | ZIP_STAT_MTIME;
        entry.size = source.size;
        entry.comp_size = source.stored->size();
        entry.comp_method = source.is_deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
        entry.crc = source.crc;
        // A fixed time, so that the same job writes the same bytes.
        entry.mtime = source.modified != 0 ? source.modified : start_of_2000;
    }

    static zip_int64_t serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        raw_source& self = *static_cast<raw_source*>(state);
        switch (command) {
            case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
            case ZIP_SOURCE_STAT: self.describe(*static_cast<zip_stat_t*>(data)); return sizeof(zip_stat_t);
            case ZIP_SOURCE_OPEN: self.offset = 0; return 0;
            case ZIP_SOURCE_READ:
                length = self.source.stored->copy(static_cast<char*>(data), length, self.offset);
                self.offset += length;
                return static_cast<zip_int64_t>(length);
            default: return 0;
        }
    }
};

bool add_entry(zip_t* archive, raw_source& raw) {
    source_handle source(zip_source_function(archive, raw_source::serve, &raw));
    const zip_int64_t index = source ? zip_file_add(archive, raw.source.name.c_str(), source.get(), 0) : -1;
    if (index < 0) return false;
    zip_source_keep(source.get());
    return raw.source.is_deflated || zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0;
}

void copy_out(zip_source_t* source, output_file& output) {
    std::vector<char> block(block_size / 16);
    zip_int64_t count = zip_source_open(source);
    while (count >= 0 && (count = zip_source_read(source, block.data(), block.size())) > 0)
        output.write({block.data(), static_cast<std::size_t>(count)});
    if (count < 0) throw failure(zip_error_strerror(zip_source_error(source)));
    zip_source_close(source);
}

}  // namespace

package package::read(const std::string& path) {
    const std::string bytes = bytes_of(path);
    require_zip(bytes);
    const source_handle source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr));
    const archive_handle archive = open_archive(source.get(), ZIP_RDONLY);
    if (!archive) throw failure("the file is cut short or damaged: its list of parts cannot be read");

    package found;
    std::uint64_t bytes_left = bytes.size(), size_left = largest_package;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
        part entry = read_part(archive.get(), index, bytes_left);
        if (entry.size > size_left)
            throw failure(fmt::format("decompressed, it is larger than the limit of {} GiB", largest_package >> 30));
        size_left -= entry.size;
        if (found.find(entry.name) != nullptr) throw damage(fmt::format("it has two parts named {}", entry.name));
        found.put(std::move(entry));
    }
    return found;
}

void package::write(output_file& output) const {
    // libzip must be able to seek in what it writes, and the output may be a pipe.
    const source_handle whole(zip_source_buffer_create(nullptr, 0, 0, nullptr));
    std::deque<raw_source> sources;
    archive_handle archive = open_archive(whole.get(), ZIP_TRUNCATE);
    if (!archive) throw std::bad_alloc();
    for (const part& entry : parts_) {
        if (entry.stored && !add_entry(archive.get(), sources.emplace_back(raw_source{entry})))
            throw failure(zip_strerror(archive.get()));
    }
    if (zip_close(archive.get()) != 0) throw failure(zip_strerror(archive.get()));
    [[maybe_unused]] const zip_t* const freed_by_closing = archive.release();
    copy_out(whole.get(), output);
}

const part* package::find(std::string_view name) const {
    const auto found = positions_.find(key_of(name));
    return found != positions_.end() && parts_[found->second].stored ? &parts_[found->second] : nullptr;
}

const part& package::require(std::string_view name) const {
    const part* found = find(name);
    if (found == nullptr) throw damage(fmt::format("the part {} is missing", name));
    return *found;
}

void package::put(part added) {
    const auto [position, is_new] = positions_.try_emplace(key_of(added.name), parts_.size());
    (is_new ? parts_.emplace_back() : parts_[position->second]) = std::move(added);
}

void package::remove(std::string_view name) {
    if (find(name) != nullptr) parts_[positions_.at(key_of(name))].stored.reset();
}

void within(std::string_view place, function_ref<void()> work) {
    try {
        work();
    } catch (const damage& fault) {
        throw failure(fmt::format("{} is damaged: {}", place, fault.what()));
    } catch (const usage_failure&) {
        throw;
    } catch (const failure& fault) {
        throw failure(fmt::format("{}: {}", place, fault.what()));
    }
}

}  // namespace filldown::xlsx
