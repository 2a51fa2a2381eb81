// Excel's calendar, for code that is not written over lanes. Serials are the workbook's own.
#pragma once

#include <array>
#include <string_view>

#include "value/text_pool.hpp"

namespace filldown {

struct calendar_date {
    int year, month, day;
};

inline constexpr int seconds_in_day = 86400;

inline constexpr std::array<std::string_view, 12> month_names = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};

/// The 1900 serial of a workbook's day 0.
constexpr int epoch_of(date_system dates) { return dates == date_system::from_1904 ? 1462 : 0; }
/// The serial of 31 December 9999.
constexpr int last_date(date_system dates) { return 2958465 - epoch_of(dates); }

/// Months and days beyond their range carry over. It is negative before the workbook's day 0.
int date_to_serial(calendar_date date, date_system dates);
calendar_date serial_to_date(int serial, date_system dates);
int month_length(int year, int month);
/// From 0 for Sunday to 6 for Saturday.
int weekday_of(int serial, date_system dates);

/// The date and time on this machine's clock, in its time zone.
double local_time(date_system dates);

}  // namespace filldown
