#include "io/arrow/serials.hpp"

#include <fmt/core.h>
#include <unicode/timezone.h>

#include "filldown/failure.hpp"
#include "value/calendar.hpp"

namespace filldown::arrow {
namespace {

constexpr std::int64_t serial_of_1970 = 25569;
/// Excel counts a 29 February 1900, so the days before it are one lower.
constexpr std::int64_t serial_of_march_1900 = 61;

}  // namespace

struct serial_clock::time_zone {
    std::unique_ptr<icu::TimeZone> rules;

    std::int64_t seconds_ahead(std::int64_t utc_seconds) const {
        std::int32_t standard = 0, summer = 0;
        UErrorCode outcome = U_ZERO_ERROR;
        rules->getOffset(1000 * static_cast<double>(utc_seconds), false, standard, summer, outcome);
        return (standard + summer) / 1000;
    }
};

serial_clock::serial_clock(std::int64_t ticks_in_day, std::string_view zone, date_system dates)
    : ticks_in_day_(ticks_in_day), dates_(dates) {
    if (zone.empty() || zone == "UTC") return;
    const std::string id = fmt::format("{}{}", zone.starts_with('+') || zone.starts_with('-') ? "GMT" : "", zone);
    zone_ = std::make_unique<time_zone>();
    zone_->rules.reset(icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(id)));
    if (*zone_->rules == icu::TimeZone::getUnknown())
        throw usage_failure(fmt::format("'{}' is no known time zone", zone));
}

serial_clock::~serial_clock() = default;

cell serial_clock::serial(std::int64_t ticks) const {
    std::int64_t days = ticks / ticks_in_day_, rest = ticks % ticks_in_day_;
    if (std::abs(days) > last_date(date_system::from_1900)) return error_code::num;
    if (zone_) {
        const std::int64_t ticks_in_second = ticks_in_day_ / seconds_in_day;
        rest += zone_->seconds_ahead(ticks / ticks_in_second) * ticks_in_second;
    }
    for (; rest < 0; rest += ticks_in_day_) --days;
    for (; rest >= ticks_in_day_; rest -= ticks_in_day_) ++days;

    days += serial_of_1970;
    days -= (days < serial_of_march_1900 ? 1 : 0) + epoch_of(dates_);
    if (days < 0 || days > last_date(dates_)) return error_code::num;
    return static_cast<double>(days) + static_cast<double>(rest) / static_cast<double>(ticks_in_day_);
}

}  // namespace filldown::arrow
