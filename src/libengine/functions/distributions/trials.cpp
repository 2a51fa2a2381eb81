// The binomial, negative binomial and hypergeometric distributions.
#include <cmath>

#include "functions/distributions/incomplete_beta.hpp"
#include "functions/distributions/older_name.hpp"
#include "functions/host.hpp"
#include "functions/maths/special_functions.hpp"

namespace filldown {
namespace {

bool is_count(auto count) { return count >= 0 && count <= largest_shape; }

/// A whole number of independent trials. Counts of successes are whole too.
template <class Number>
struct trials_of {
    Number trials;
    split<Number> chance;

    trials_of(Number count, Number probability) : trials(numeric::floor(count)), chance{probability, 1 - probability} {}

    Number exactly(Number successes) const {
        return beta_of<Number>{successes + 1, trials - successes + 1}.density(chance) / (trials + 1);
    }
    Number at_most(Number successes) const {
        if (successes < 0) return 0;
        return successes == trials ? 1 : beta_of<Number>{successes + 1, trials - successes}.area(tail::upper, chance);
    }
    Number at_least(Number successes) const {
        if (successes > trials) return 0;
        return successes == 0 ? 1 : beta_of<Number>{successes, trials - successes + 1}.area(tail::lower, chance);
    }
};
using binomial_trials = trials_of<double>;

template <class Number>
Number binomial(Number number, Number trials, Number probability, bool cumulative) {
    const Number successes = numeric::floor(number);
    if (!is_count(trials) || !is_probability(probability) || successes < 0 || successes > trials) return outside_domain;
    const trials_of<Number> run(trials, probability);
    return cumulative ? run.at_most(successes) : run.exactly(successes);
}

double binomial_range(double trials, double probability, double from, std::optional<double> to) {
    const double fewest = std::floor(from), most = std::floor(to.value_or(from));
    if (!is_count(trials) || !is_probability(probability) || fewest < 0 || most < fewest || most > trials) {
        return outside_domain;
    }
    const binomial_trials run(trials, probability);
    if (fewest == most) return run.exactly(most);
    // A difference of the smaller tails keeps the digits.
    return fewest < run.trials * probability ? run.at_most(most) - run.at_most(fewest - 1)
                                             : run.at_least(fewest) - run.at_least(most + 1);
}

/// Adds up the masses from no successes on. Nothing if there are many, or if rounding could change the answer.
std::optional<double> successes_by_adding(const binomial_trials& run, double area) {
    constexpr double most_trials = 500, margin = 1e-10;
    double mass = run.trials <= most_trials ? std::pow(run.chance.above, run.trials) : 0, sum = mass, successes = 0;
    if (!std::isnormal(mass)) return std::nullopt;
    const double odds = run.chance.below / run.chance.above;
    for (; sum < area * (1 - margin) && successes < run.trials; ++successes)
        sum += mass *= odds * (run.trials - successes) / (successes + 1);
    return sum > area * (1 + margin) ? std::optional(successes) : std::nullopt;
}

double binomial_inverse(double trials, double probability, double alpha) {
    if (!is_count(trials) || !is_uncertain(probability) || !is_uncertain(alpha)) return outside_domain;
    const binomial_trials run(trials, probability);
    if (const std::optional<double> found = successes_by_adding(run, alpha)) return *found;
    // The allowance lets a sum that should equal alpha reach it.
    const double wanted = alpha * (1 - 0x1p-48);
    double low = 0, high = run.trials;
    while (low < high) {
        const double middle = std::floor((low + high) / 2);
        if (run.at_most(middle) >= wanted) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

double negative_binomial(double failures, double successes, double probability, bool cumulative) {
    if (!is_count(failures) || !is_count(successes) || successes < 1 || !is_uncertain(probability)) {
        return outside_domain;
    }
    const double wanted = std::floor(successes);
    const binomial_trials run(std::floor(failures) + wanted, probability);
    return cumulative ? run.at_least(wanted) : run.exactly(wanted) * wanted / run.trials;
}

double negative_binomial_mass(double failures, double successes, double probability) {
    return negative_binomial(failures, successes, probability, false);
}

/// A sample that is drawn without replacement from marked items and plain ones.
struct urn {
    double drawn, marked, plain;

    double fewest() const { return std::max(drawn - plain, 0.0); }
    double most() const { return std::min(drawn, marked); }

    /// A ratio of binomials, in which any probability cancels. This one keeps them all far from 0.
    double exactly(double hits) const {
        if (hits < fewest() || hits > most()) return 0;
        if (fewest() == most()) return 1;
        const double share = drawn / (marked + plain);
        return binomial_trials(marked, share).exactly(hits) / binomial_trials(marked + plain, share).exactly(drawn) *
               binomial_trials(plain, share).exactly(drawn - hits);
    }

    double at_most(double hits) const {
        if (hits < fewest()) return 0;
        if (hits >= most()) return 1;
        const bool above_mean = hits * (marked + plain) > drawn * marked;
        return above_mean ? 1 - urn{drawn, plain, marked}.falling_sum(drawn - hits - 1) : falling_sum(hits);
    }

    /// The masses from `hits` down, until they stop counting.
    double falling_sum(double hits) const {
        double sum = 0;
        for (double mass = exactly(hits); sum + mass > sum; --hits) {
            sum += mass;
            mass *= hits * (plain - drawn + hits) / ((marked - hits + 1) * (drawn - hits + 1));
        }
        return sum;
    }
};

double hypergeometric(double hits, double drawn, double marked, double population, bool cumulative) {
    if (hits < 0 || drawn < 0 || marked < 0 || !is_count(population)) return outside_domain;
    const urn sample{std::floor(drawn), std::floor(marked), std::floor(population) - std::floor(marked)};
    if (sample.plain < 0 || sample.drawn > population) return outside_domain;
    return cumulative ? sample.at_most(std::floor(hits)) : sample.exactly(std::floor(hits));
}

double hypergeometric_mass(double hits, double drawn, double marked, double population) {
    return hypergeometric(hits, drawn, marked, population, false);
}

constexpr function trial_rows[] = {
    traceable<binomial<double>, binomial<traced_number>>("BINOM.DIST", "number_s, trials, probability_s, cumulative",
                                                         "The binomial distribution."),
    host<binomial_range>("BINOM.DIST.RANGE", "trials, probability_s, number_s, [number_s2]",
                         "The probability that the successes in some trials fall in a range."),
    host<binomial_inverse>("BINOM.INV", "trials, probability_s, alpha",
                           "The fewest successes at which the binomial distribution reaches alpha."),
    host<negative_binomial>("NEGBINOM.DIST", "number_f, number_s, probability_s, cumulative",
                            "The distribution of the failures before some number of successes."),
    host<hypergeometric>("HYPGEOM.DIST", "sample_s, number_sample, population_s, number_pop, cumulative",
                         "The distribution of the successes in a sample drawn without replacement."),
};
const function_family trial_family("Statistical", trial_rows);

constexpr function trial_older_rows[] = {
    older_name("BINOMDIST", trial_rows, "BINOM.DIST"),
    older_name("CRITBINOM", trial_rows, "BINOM.INV"),
    host<negative_binomial_mass>("NEGBINOMDIST", "number_f, number_s, probability_s",
                                 "The form of NEGBINOM.DIST that is not cumulative."),
    host<hypergeometric_mass>("HYPGEOMDIST", "sample_s, number_sample, population_s, number_pop",
                              "The form of HYPGEOM.DIST that is not cumulative."),
};
const function_family trial_older_family("Compatibility", trial_older_rows);

}  // namespace
}  // namespace filldown
