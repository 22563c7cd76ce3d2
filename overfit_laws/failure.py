"""The ways in which a law can end, other than by holding."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    """What a law found, in words and as code that shows it."""

    what: str
    expected: str = ""
    observed: str = ""
    hint: str = ""  # given when the call itself went wrong, so that the law's claim is not at issue
    code: str = ""
    behaves_like: str = ""  # the sentence of the variant that the function agrees with
    declare: tuple[str, ...] = ()  # the conventions under which that variant would be right
    course: str = ""  # how the course departs from the lesson's own conventions

    def __str__(self) -> str:
        return f"{self.what}: expected {self.expected}, observed {self.observed}"


class LawFailed(AssertionError):
    """A law does not hold. Hypothesis catches this, and looks for a smaller example."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


# The others are no `Exception`, so that Hypothesis lets them through.


class StopShrinking(BaseException):
    """The counterexample in hand will do."""


class NotAttempted(BaseException):
    """The function is missing, or a stub. The message, if any, says what is missing."""


class DoesNotApply(BaseException):
    """The law is false under the course's conventions, or the function is not owed."""


class OutOfTime(BaseException):
    """The function has used up the time of its law, or of the file. The message says which."""


def describe(error: BaseException) -> str:
    """An exception's type and the start of its message, on one line."""
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text[:300]}".removesuffix(": ")
