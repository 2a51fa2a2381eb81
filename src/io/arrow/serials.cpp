#include "io/arrow/serials.hpp"

#include <absl/time/time.h>
#include <fmt/format.h>

#include <cmath>
#include <cstdio>

#include "filldown/arrow.hpp"
#include "filldown/failure.hpp"

namespace filldown::arrow {
namespace {

/// As `std::llround`, which is a call into the library.
std::int64_t nearest_integer(double number) {
    const auto whole = static_cast<std::int64_t>(number);
    return whole + static_cast<std::int64_t>(2 * (number - static_cast<double>(whole)));
}

}  // namespace

/// The system's rules, as Python and Arrow have them. absl::TimeZone is a shell around this class, and would have every
/// start of the command load four more libraries.
struct serial_clock::time_zone {
    absl::time_internal::cctz::time_zone rules;
    int fixed_seconds = 0;

    std::int64_t seconds_ahead(std::int64_t utc_seconds) const {
        return fixed_seconds + rules.lookup(std::chrono::sys_seconds(std::chrono::seconds(utc_seconds))).offset;
    }
};

serial_clock::serial_clock(std::int64_t ticks_in_day, std::string_view zone, date_system dates)
    : ticks_in_day_(ticks_in_day), days_in_tick_(1 / static_cast<double>(ticks_in_day)), dates_(dates) {
    if (zone.empty() || zone == "UTC") return;
    zone_ = std::make_unique<time_zone>();
    const std::string name(zone);
    int hours = 0, minutes = 0;
    if (std::sscanf(name.c_str(), "%*1[+-]%2d:%2d", &hours, &minutes) == 2 ||
        std::sscanf(name.c_str(), "%*1[+-]%2d%2d", &hours, &minutes) >= 1) {
        zone_->fixed_seconds = (zone.front() == '-' ? -60 : 60) * (60 * hours + minutes);
    } else if (name.find_first_of(".:") != name.npos || name.front() == '/' || !load_time_zone(name, &zone_->rules)) {
        // A name comes with the data, so it may not be a path.
        throw usage_failure(fmt::format("'{}' is no time zone that the system's tzdata has", zone));
    }
}

serial_clock::~serial_clock() = default;

std::int64_t serial_clock::ticks_ahead(std::int64_t ticks) const {
    const std::int64_t ticks_in_second = ticks_in_day_ / seconds_in_day;
    return zone_->seconds_ahead(ticks / ticks_in_second) * ticks_in_second;
}

std::int64_t microseconds_from_1970(double serial, date_system dates) {
    const auto day = static_cast<double>(static_cast<std::int64_t>(serial));
    return days_from_1970(day, dates) * seconds_in_day * 1'000'000 + microseconds_in(serial - day, dates);
}

std::int64_t microseconds_in(double days, date_system /*dates*/) {
    // The last bit of a serial is about a microsecond, so that adding an hour to 9:00 may give 9:59:59.999999.
    constexpr double rounding_error = 2;
    const double exact = days * (seconds_in_day * 1e6);
    const double whole_milliseconds = static_cast<double>(nearest_integer(exact / 1000)) * 1000;
    return nearest_integer(std::abs(exact - whole_milliseconds) <= rounding_error ? whole_milliseconds : exact);
}

}  // namespace filldown::arrow

filldown::value_view filldown::serial_of_timestamp(std::int64_t microseconds_from_1970, const arrow_reading& how) {
    const arrow::serial_clock clock(seconds_in_day * std::int64_t{1'000'000}, "",
                                    how.dates_from_1904 ? date_system::from_1904 : date_system::from_1900);
    const cell serial = clock.serial(microseconds_from_1970);
    return serial.is_number() ? value_view(serial.number()) : serial.error();
}
