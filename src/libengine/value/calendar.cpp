// The scalar form of the calendar.
#include "value/calendar.hpp"

#include <chrono>
#include <ctime>

#define FILLDOWN_LANE_SOURCE "value/calendar.cpp"
#include "lanes/each_lane.hpp"

#include "lanes/calendar-inl.hpp"

#if HWY_ONCE
namespace filldown {
namespace {
int whole(scalar::real number) { return static_cast<int>(number.held); }
}  // namespace

int date_to_serial(calendar_date date, date_system dates) {
    return whole(scalar::serial_of(date.year, date.month, date.day)) - epoch_of(dates);
}

calendar_date serial_to_date(int serial, date_system dates) {
    const auto [year, month, day] = scalar::civil_date_of(serial + epoch_of(dates));
    return {whole(year), whole(month), whole(day)};
}

int month_length(int year, int month) { return whole(scalar::days_in_month(year, month)); }

int weekday_of(int serial, date_system dates) { return whole(scalar::day_of_week(serial + epoch_of(dates))); }

double local_time(date_system dates) {
    const std::time_t now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
    std::tm local{};
    localtime_r(&now, &local);
    const double seconds = local.tm_hour * 3600 + local.tm_min * 60 + local.tm_sec;
    return date_to_serial({local.tm_year + 1900, local.tm_mon + 1, local.tm_mday}, dates) + seconds / seconds_in_day;
}

}  // namespace filldown
#endif
