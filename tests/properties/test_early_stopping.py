"""Early stopping.

Training loss keeps falling, while validation loss falls and then rises as the model starts on the
noise. So watch the validation loss, stop once it has stopped improving, and go back to its best.
That loss is noisy too, and patience says how long to wait for a new lowest before giving up.
"""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, expect, law

ORDER = 240
PATIENCE = Cases(st.integers(1, 5), [1, 2, 3, 7])
WAITING = Cases(st.integers(2, 5), [2, 3, 4, 7])  # enough to sit out a bad epoch
HISTORIES = Cases(
    st.lists(st.integers(0, 9).map(float), min_size=1, max_size=14),
    [
        [5.0, 3.0, 4.0, 2.0, 6.0, 1.0],
        [8.0, 9.0, 6.0, 6.0, 5.0, 7.0, 6.0, 4.0],
        [4.0, 2.0, 0.0, 1.0, 3.0, 2.0, 2.0],
        [3.0],
    ],
)


def stops_at(subject, losses, patience, best, what):
    expect.close(subject([float(each) for each in losses], patience), best, 0, what)


@law("early_stopping", epochs=Cases(st.integers(1, 9), [1, 2, 5, 30]), patience=PATIENCE)
def test_while_the_loss_falls_the_last_epoch_is_the_best(subject, epochs, patience):
    """If every loss is lower than the one before, the answer is the last index.

    Patience never runs out, and the list just ends. A best epoch that is also the last is a sign of
    underfitting: the model was still learning, so train for longer.

    Catches: counting from 1; no result when the list ends first; looking for the highest loss.

    Hint: What do you return if the loop ends without stopping? Indices start at 0.
    """
    stops_at(subject, range(epochs, 0, -1), patience, epochs - 1, "the best epoch")


@law("early_stopping", best=Cases(st.integers(0, 5), [0, 1, 4]), patience=PATIENCE)
def test_early_stopping_goes_back_to_the_lowest_loss(subject, best, patience):
    """When the loss falls and then rises for good, the answer is the bottom, not the stop.

    By the time that patience runs out, the model has been overfitting for that many epochs. The
    weights to keep are those from before.

    Catches: returning the epoch at which training stopped, or the one before it.

    Hint: Remember the index whenever you see a new lowest loss, and return that.
    """
    losses = [1 + abs(epoch - best) for epoch in range(best + patience + 3)]
    stops_at(subject, losses, patience, best, "the best epoch")


@law("early_stopping", patience=PATIENCE)
def test_patience_sits_out_a_shorter_setback(subject, patience):
    """A new lowest that comes after patience − 1 bad epochs is still reached.

    Validation loss wobbles, and stopping at the first rise would leave the model underfit.

    Catches: stopping one epoch too soon; ignoring patience.

    Hint: With patience = 2, one bad epoch must not stop training. When is your counter tested?
    """
    losses = [4, 3, *[5] * (patience - 1), 2]
    stops_at(subject, losses, patience, len(losses) - 1, "the best epoch")


@law("early_stopping", patience=PATIENCE)
def test_losses_after_the_stop_are_never_seen(subject, patience):
    """After patience bad epochs in a row training stops, even if the next would have been best.

    A real run cannot look ahead: the later epochs were never trained. That is the price of stopping
    early, and more patience lowers it.

    Catches: the lowest of the whole list; waiting one epoch too long.

    Hint: Stop as soon as the count of bad epochs reaches patience, not when it passes it.
    """
    stops_at(subject, [4, 3, *range(5, 5 + patience), 1], patience, 1, "the best epoch")


@law("early_stopping", patience=PATIENCE)
def test_a_tie_is_not_a_new_lowest_loss(subject, patience):
    """On a plateau the first epoch is the best, and the others use up patience.

    Of two models that validate equally well, the one trained for less has had less chance to fit
    noise. And if ties counted, a run that had stalled would never stop.

    Catches: ≤ in place of <; ties that are neither better nor worse.

    Hint: Only a loss that is strictly lower is an improvement. Anything else is a bad epoch.
    """
    stops_at(subject, [4, 3, *[3] * patience, 1], patience, 1, "the best epoch")


@law("early_stopping", patience=WAITING)
def test_a_new_lowest_loss_restores_all_the_patience(subject, patience):
    """Only bad epochs in a row count, so any number of short setbacks is survived.

    A noisy run has many bad epochs on its way down. Their total says how long it has been running,
    not whether it has stopped improving.

    Catches: a counter that is never reset, or only lowered by one.

    Hint: What happens to your count of bad epochs when the loss improves?
    """
    losses = [loss for low in (4, 3, 2) for loss in [low, *[5] * (patience - 1)]] + [1]
    stops_at(subject, losses, patience, len(losses) - 1, "the best epoch")


@law("early_stopping", patience=WAITING)
def test_recovering_from_a_spike_is_not_an_improvement(subject, patience):
    """An epoch is compared with the lowest loss so far, not with the one before it.

    After a spike the loss can fall for many epochs and still be worse than a model that you already
    have.

    Catches: comparing neighbouring epochs.

    Hint: Keep the lowest loss so far in a variable, and compare with that.
    """
    stops_at(subject, [4, 3, *range(4 + patience, 4, -1), 1], patience, 1, "the best epoch")


@law("early_stopping", best=Cases(st.integers(0, 5), [0, 1, 4]), patience=WAITING)
def test_a_run_that_ends_in_a_setback_still_returns_its_best(subject, best, patience):
    """If the list ends before patience runs out, the answer is still the lowest loss seen.

    Running out of epochs is no reason to keep worse weights than you had.

    Catches: the last epoch, or −1, returned whenever training was not stopped.

    Hint: Return the same thing after the loop as inside it.
    """
    losses = [1 + abs(epoch - best) for epoch in range(best + patience)]
    stops_at(subject, losses, patience, best, "the best epoch")


@law("early_stopping", losses=HISTORIES, patience=PATIENCE)
def test_the_best_epoch_is_the_first_record_to_outlast_the_patience(subject, losses, patience):
    """The answer is the first new lowest that none of the next patience losses beats.

    This says without any counter what the whole rule does, on a history of any shape.

    Catches: any slip in the bookkeeping, such as a loss of 0 taken for "no loss yet".

    Hint: Trace the example by hand: after each loss, write down the best index and the count.
    """
    best = next(i for i, loss in enumerate(losses) if loss == min(losses[: i + patience + 1]))
    stops_at(subject, losses, patience, best, "the best epoch")


@law("early_stopping", losses=HISTORIES, patience=PATIENCE)
def test_only_the_order_of_the_losses_matters(subject, losses, patience):
    """Losses that are larger, or closer together, but in the same order, give the same epoch.

    The rule only ever asks which of two losses is lower. So it gives one answer for the MSE and its
    root, and in any units.

    Catches: a least improvement that counts; a first "lowest" of 1 or 100 in place of infinity.

    Hint: Any decrease is an improvement, and the first loss is always the lowest so far.
    """
    best = subject(losses, patience)
    for other in (1 + 1e-9 * np.array(losses), 1e4 * (1 + np.array(losses))):
        stops_at(subject, other, patience, best, "the best epoch, with the losses rescaled")
