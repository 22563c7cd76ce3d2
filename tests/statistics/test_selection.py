"""Choosing a degree.

Held-out error, AIC and BIC are all sound ways to choose, and they often disagree on a single
sample. So a selector is judged by how often it picks each degree, over many samples whose true
degree is known.
"""

from overfit_laws import expect, law
from overfit_laws.problems.selection import CLEAR, FINDS, RESISTS, STOPS, Task, clear, picks

ORDER = 440


@law("select_degree")
def test_the_chosen_degree_is_within_the_range_allowed(subject, rng):
    """The choice is a whole number from 0 to max_degree, even if the data call for more.

    The caller sets the range. With a max_degree of 0 there is one candidate, and it wins.

    Catches: ignoring max_degree, searching one degree too far, and returning a score.

    Hint: try a max_degree of 0 by hand. Which degrees does your search visit?
    """
    for top in range(4):
        chosen = subject(*Task(clear(top + 2), top).sample(rng), top)
        expect.that(0 <= chosen <= top, "the degree", expected=f"0 to {top}", observed=chosen)


@law("select_degree")
def test_the_top_degree_is_chosen_when_the_data_need_it(subject, rng):
    """When the truth plainly has degree max_degree, that degree is chosen.

    Every lower degree leaves a bias far above the noise, on held-out rows as much as on
    training rows. No sound method accepts that for the sake of simplicity.

    Catches: a search that stops one short, a constant answer, taking the highest error for
    the lowest, and rows of x parted from their y.

    Hint: both ends of the range are candidates. Print each one's score: which should win?
    """
    for top in (1, 2, 4, 7):
        picks(subject, Task(clear(top), top), [top], FINDS, rng, f"a clear degree {top}")


@law("select_degree")
def test_degree_zero_is_chosen_for_pure_noise(subject, rng):
    """When y has nothing to do with x, a constant is a common choice.

    Any slope or bend is then fitted to noise, and makes predictions worse on average. One
    sample can still favour it by luck, so no method is right every time.

    Catches: a search that starts at degree 1, and choosing by training error.

    Hint: can your function ever return 0? What would make a constant score best?
    """
    picks(subject, Task((3.0,), 2), [0], STOPS, rng, "pure noise")


@law("select_degree")
def test_the_true_degree_is_a_common_choice(subject, rng):
    """When the truth is a clear polynomial inside the range, its own degree is often chosen.

    Lower degrees lose by their bias, which is large. Higher ones lose by their variance, which
    is small. So a sound method errs upward now and then, and hardly ever downward.

    Catches: an answer that is off by one, and scores carried over from one degree to the next.

    Hint: is the position of the best score in your list the same thing as its degree?
    """
    for degree, top in ((1, 3), (3, 4)):
        picks(subject, Task(clear(degree), top), [degree], STOPS, rng, f"a clear degree {degree}")


@law("select_degree")
def test_a_sound_selector_seldom_picks_the_top_degree(subject, rng):
    """With five degrees more than the truth needs, the top one is seldom chosen.

    Training error picks it every time. A sound score charges for each coefficient, either by
    testing on rows that the fit never saw or by an explicit penalty, so the needless ones
    must all be lucky together.

    Catches: choosing by training error, validation rows that leak into the fit, and a penalty
    that is too light.

    Hint: has the fit that you score already seen the rows that you score it on?
    """
    picks(subject, Task((0.0,), 5), range(5), RESISTS, rng, "pure noise")


@law("select_degree")
def test_a_selector_looks_past_a_bump(subject, rng):
    """A degree that does not help is no reason to stop looking.

    This truth has terms of degree 1 and 4, and nothing between. Degrees 2 and 3 usually score
    worse than degree 1, and degree 4 scores far better than any of them.

    Catches: stopping the search when the error first rises.

    Hint: does your search look at every degree before it decides?
    """
    task = Task((0, CLEAR, 0, 0, CLEAR), 4)
    picks(subject, task, [4], FINDS, rng, "a line plus a quartic")


@law("select_degree")
def test_a_term_is_judged_against_the_noise(subject, rng):
    """A term that stands clear of the noise is kept, however small a part of y it is.

    A bend can be a millionth of the variance of y and still be certain, if the noise is smaller
    yet. A slope no larger than the noise is certain too, given enough rows. What counts is the
    evidence, and no fixed share of variance explained can stand in for it.

    Catches: stopping at a fixed R², and a penalty that does not weaken as rows are added.

    Hint: what does your rule compare an improvement with? Would more rows change its mind?
    """
    faint = Task((0, 1000 * CLEAR, CLEAR), 2)
    picks(subject, faint, [2], FINDS, rng, "a steep line with a slight but clear bend")
    picks(subject, Task((0, 1.0), 1, n=120), [1], FINDS, rng, "a noisy line of 120 rows")


@law("select_degree")
def test_the_choice_does_not_depend_on_the_units_of_y(subject, rng):
    """A selector does as well on y in kilometres as on y in millimetres.

    A change of units multiplies every squared error by the same factor, and leaves their order
    alone. AIC and BIC take a logarithm, which turns that factor into a constant.

    Catches: a fixed threshold on the error, a penalty added to the raw MSE, and rounded scores.

    Hint: does any number in your rule have the units of y?
    """
    picks(subject, Task(clear(2), 2, sigma=3e-7), [2], FINDS, rng, "a clear degree 2 in tiny units")
    picks(subject, Task((0.0,), 2, sigma=1e3), [0], STOPS, rng, "pure noise in large units")


@law("select_degree", tiers=("numerics",))
def test_the_choice_does_not_depend_on_the_units_of_x(subject, rng):
    """The true degree is found on years, timestamps, tiny and huge scales, and integers.

    Shifting or stretching x changes no fit, so it changes no score. But raw powers of such
    inputs are nearly parallel, or overflow, and then a selector compares rounding errors.

    Catches: fits on raw x, and powers taken in integer arithmetic.

    Hint: look at the size of the highest power of x. What could be done to x before fitting?
    """
    designs = {
        "years": {"ends": (2000.0, 2020.5)},
        "timestamps": {"ends": (1.7e9, 1.7e9 + 86400)},
        "x near 1e-9": {"ends": (1e-9, 3e-9)},
        "x near 1e9": {"ends": (-1e9, 2e9)},
        "integers": {"ends": (100_000, 103_500), "sigma": 10.0, "whole": True},
    }
    for name, design in designs.items():
        picks(subject, Task(clear(4), 5, **design), [4], STOPS, rng, f"a clear degree 4 on {name}")


@law("select_degree", tiers=("numerics",))
def test_a_high_degree_is_chosen_when_the_data_need_it(subject, rng):
    """A clear polynomial of degree 16 is recognised as one.

    Nothing in the mathematics changes at a high degree. A solver that loses its accuracy there
    makes the right degree look like overfitting.

    Catches: a hidden cap on the degree, and a solver that silently drops small directions.

    Hint: does your training error keep falling all the way up to max_degree?
    """
    picks(subject, Task(clear(16), 16, ends=(0.0, 10.0)), [16], FINDS, rng, "a clear degree 16")
