// The Bessel functions of whole order.
#include "functions/maths/special_functions.hpp"

#include <boost/math/special_functions/bessel.hpp>

#include "functions/host.hpp"

namespace filldown {
namespace {

/// The work grows with the order.
constexpr double highest_order = 100'000;

double first_kind(int order, double x) { return boost::math::cyl_bessel_j(order, x, quietly()); }
double second_kind(int order, double x) {
    return x > 0 ? boost::math::cyl_neumann(order, x, quietly()) : outside_domain;
}
double modified_first_kind(int order, double x) { return boost::math::cyl_bessel_i(order, x, quietly()); }
double modified_second_kind(int order, double x) {
    return x > 0 ? boost::math::cyl_bessel_k(order, x, quietly()) : outside_domain;
}

template <double (*Kind)(int, double)>
double bessel(strict_number x, strict_number order) {
    if (order < 0 || order > highest_order) return outside_domain;
    return unless_it_fails([&] { return Kind(static_cast<int>(order), x); });
}

constexpr function rows[] = {
    host<bessel<first_kind>>("BESSELJ", "x, n", "The Bessel function of the first kind."),
    host<bessel<second_kind>>("BESSELY", "x, n", "The Bessel function of the second kind."),
    host<bessel<modified_first_kind>>("BESSELI", "x, n", "The modified Bessel function of the first kind."),
    host<bessel<modified_second_kind>>("BESSELK", "x, n", "The modified Bessel function of the second kind."),
};
const function_family family("Engineering", rows);

}  // namespace
}  // namespace filldown
