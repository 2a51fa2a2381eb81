// Arrow's dates and timestamps as Excel's serials.
#pragma once

#include <cmath>
#include <memory>
#include <string_view>

#include "value/calendar.hpp"

namespace filldown::arrow {

inline constexpr std::int64_t serial_of_1970 = 25569;
/// Excel counts a 29 February 1900, so the days before it are one lower.
inline constexpr std::int64_t serial_of_march_1900 = 61;

/// Any thread may use it.
class serial_clock {
public:
    /// `zone` is a name such as "Europe/Paris", an offset such as "+05:30", or empty for times that are already local.
    serial_clock(std::int64_t ticks_in_day, std::string_view zone, date_system dates);
    ~serial_clock();

    /// What a clock in the zone shows, some ticks after the start of 1970. Outside Excel's calendar it is #NUM!.
    cell serial(std::int64_t ticks) const {
        // A division of integers would take longer than all the rest. The loops put this estimate right.
        const double estimate = static_cast<double>(ticks) * days_in_tick_;
        if (std::abs(estimate) > last_date(date_system::from_1900)) return error_code::num;
        auto days = static_cast<std::int64_t>(estimate);
        std::int64_t rest = ticks - days * ticks_in_day_ + (zone_ ? ticks_ahead(ticks) : 0);
        for (; rest < 0; rest += ticks_in_day_) --days;
        for (; rest >= ticks_in_day_; rest -= ticks_in_day_) ++days;

        const cell day = serial_of_day(days);
        return day.is_error() ? day : day.number() + static_cast<double>(rest) / static_cast<double>(ticks_in_day_);
    }
    cell serial_of_day(std::int64_t days_from_1970) const {
        std::int64_t days = days_from_1970 + serial_of_1970;
        days -= (days < serial_of_march_1900 ? 1 : 0) + epoch_of(dates_);
        return days < 0 || days > last_date(dates_) ? cell(error_code::num) : cell(days);
    }

private:
    struct time_zone;
    std::int64_t ticks_ahead(std::int64_t ticks) const;

    std::int64_t ticks_in_day_;
    double days_in_tick_;
    date_system dates_;
    std::unique_ptr<time_zone> zone_;
};

// The way back. The last is for times and durations, which are the same in either system.
inline std::int64_t days_from_1970(double serial, date_system dates) {
    const std::int64_t day = static_cast<std::int64_t>(serial) + epoch_of(dates);
    return day - serial_of_1970 + (day < serial_of_march_1900 - 1 ? 1 : 0);
}
std::int64_t microseconds_from_1970(double serial, date_system dates);
std::int64_t microseconds_in(double days, date_system dates);

}  // namespace filldown::arrow
