"""A subject that is not sealed sees a scenario's id, so the id must not tell its role."""

import math
import re

import pytest
from bundled import OUR_PAIRS, PAIRS, SCENARIOS, number

# The ids below 100 were published in 1.0.0, and users' results are filed under them.
FIXED_PAIRS = [pair for pair in PAIRS if number(pair[0]) < 100]
LATER_PAIRS = [pair for pair in PAIRS if number(pair[0]) >= 100]
CLASSIC_PAIRS = [pair for pair in PAIRS if pair[0].suite == "classic"]


def length(scenario):
    return len(scenario.id)


by_each_measure = pytest.mark.parametrize("measure", [number, length])


def measured(pairs, measure):
    return [(measure(failure), measure(twin)) for failure, twin in pairs]


def net_pairs(rule, pairs):
    """A rule flags the ids below its threshold, or with the sign -1 the others."""
    threshold, sign = rule
    return sign * sum((failure < threshold) - (twin < threshold) for failure, twin in pairs)


def best_rule(pairs):
    rules = [(value, sign) for pair in pairs for value in pair for sign in (1, -1)]
    return max(sorted(set(rules)), key=lambda rule: net_pairs(rule, pairs))


def best_net_pairs(pairs):
    return net_pairs(best_rule(pairs), pairs)


def held_out_net_pairs(pairs):
    """Each pair is scored by the rule that does best on all the others."""
    return sum(
        net_pairs(best_rule(pairs[:index] + pairs[index + 1 :]), [pair])
        for index, pair in enumerate(pairs)
    )


def luck(pairs):
    """Two standard deviations of a coin's net pairs, whose mean is 0."""
    return 2 * math.sqrt(len(pairs) / 2)


def test_ids_are_a_number_of_their_own_and_a_task():
    assert [each.id for each in SCENARIOS if not re.fullmatch(r"\d\d+(-[a-z]+)+", each.id)] == []
    assert len({number(scenario) for scenario in SCENARIOS}) == len(SCENARIOS)


def test_a_later_pair_differs_only_in_its_numbers():
    def masked(scenario):
        return re.sub(r"\d", "0", scenario.id)

    assert [twin.id for failure, twin in LATER_PAIRS if masked(failure) != masked(twin)] == []


@by_each_measure
def test_no_threshold_nets_more_than_one_later_pair_even_with_hindsight(measure):
    # It holds while each two numbers in turn go to one failure and one twin, in either order.
    assert best_net_pairs(measured(LATER_PAIRS, measure)) <= 1


@by_each_measure
@pytest.mark.parametrize("pairs", [LATER_PAIRS, OUR_PAIRS], ids=["later", "outside-classic"])
def test_a_learnt_threshold_does_no_better_than_a_coin(pairs, measure):
    assert held_out_net_pairs(measured(pairs, measure)) <= luck(pairs)


@by_each_measure
def test_a_learnt_threshold_does_tell_the_classic_ids_from_their_twins(measure):
    # These ids are the original's. That the search finds them out shows that it works.
    assert held_out_net_pairs(measured(CLASSIC_PAIRS, measure)) > luck(CLASSIC_PAIRS)


@by_each_measure
def test_the_later_ids_add_nothing_to_what_the_fixed_ones_give_away(measure):
    assert best_net_pairs(measured(PAIRS, measure)) <= best_net_pairs(
        measured(FIXED_PAIRS, measure)
    )


@pytest.mark.parametrize(
    "guess",
    [
        pytest.param(lambda failure, twin: number(failure) < number(twin), id="earlier"),
        pytest.param(lambda failure, _: number(failure) % 2 == 0, id="even-failure"),
        pytest.param(lambda _, twin: number(twin) % 2 == 0, id="even-twin"),
    ],
)
def test_a_guess_from_order_or_parity_does_little_better_than_a_coin(guess):
    right = sum(guess(failure, twin) for failure, twin in OUR_PAIRS)
    assert 1 / 3 <= right / len(OUR_PAIRS) <= 2 / 3


def test_twins_are_not_neighbours():
    assert [twin.id for one, twin in OUR_PAIRS if abs(number(one) - number(twin)) == 1] == []
