// A libFuzzer target: any bytes are read or refused, and where batches and pieces end makes no difference.
#include <cstdint>
#include <cstdlib>

#include "csv_support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace filldown::test;
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    const std::string whole = outcome_of(text, copying::as_typed);
    const std::string in_bits =
        outcome_of(text, copying::as_typed, {.batch_bytes = 1 + size % 61, .piece_bytes = 1 + size % 7});
    // Of two faults in a file, either may be met first.
    if (whole != in_bits && !(whole.starts_with("failure:") && in_bits.starts_with("failure:"))) std::abort();
    outcome_of(text, copying::as_cells);
    outcome_of(text, copying::as_typed, {}, {.separator = '\t'});
    return 0;
}
