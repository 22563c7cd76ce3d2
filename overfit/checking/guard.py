"""One call to a learner's function: a plain value comes back, or the law is broken."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .contract import CONTRACT, FITS, Broken, Failure, Verdict

PREDICTOR = "the predictor"  # stands where a function's name would


def call(name: str, function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Call `function` on copies of the arguments, and hold its result to the contract."""
    lent = [copied(argument) for argument in arguments]
    try:
        if name == PREDICTOR:
            function = getattr(function, "predict", function)
        result = _plain(name, function(*lent), arguments)
    except (Verdict, NotImplementedError, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise Broken(_raised(name, error)) from error
    for parameter, before, after in zip(parameters(name), arguments, lent, strict=True):
        if not _same(before, after):
            what = f"the argument {parameter} after calling {name}"
            hint = "The caller still needs its arrays. Look for -=, /=, sort or pop on an argument."
            raise Broken(Failure(what, "unchanged", "modified", hint=hint))
    return result


def parameters(name: str) -> tuple[str, ...]:
    return ("x_new",) if name == PREDICTOR else CONTRACT[name].parameters


def copied(argument: Any) -> Any:
    if isinstance(argument, list | tuple):
        return [copied(item) for item in argument]
    return argument.copy() if isinstance(argument, np.ndarray) else argument


def describe(error: BaseException) -> str:
    """An exception's type and the start of its message, on one line."""
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text[:300]}".removesuffix(": ")


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_same, before, after))
    if isinstance(before, np.ndarray):
        return bool(before.shape == np.shape(after) and (before == after).all())
    return True


def _raised(name: str, error: BaseException) -> Failure:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    places = traceback.extract_tb(error.__traceback__)
    own = [
        place
        for frame, place in zip(frames, places, strict=True)
        if "__overfit_source__" in frame.f_globals
    ]
    observed = describe(error)
    hint = "Run the example and read the error from its last line upward."
    if own:
        observed += f"\nat {own[-1].filename}, line {own[-1].lineno}: {own[-1].line}"
    if isinstance(error, SystemExit):
        hint = "A function hands back its result with return; exit() ends the whole program."
    elif isinstance(error, EOFError):
        hint = "Nobody is there to answer input(): a function gets all it needs as arguments."
    elif isinstance(error, TypeError) and len(frames) == 1:
        hint = f"The laws call {name}({', '.join(parameters(name))}), with positional arguments."
    return Failure(f"calling {name}", "a result", observed, hint=hint)


def _plain(name: str, result: Any, arguments: Sequence[Any]) -> Any:
    if result is None:
        _refuse(name, "a result", "None", "A function that ends without return gives None.")
    if name in FITS:
        return _predictor(name, result)
    if name == "folds":
        return _indices(result)
    if name in (PREDICTOR, "held_out_predictions"):
        return _rows(name, result, len(arguments[0]))
    values = _numbers(name, result)
    if values.size != 1:
        hint = "The result should be a single number. Print the shapes along the way."
        _refuse(name, "one number", _kind(values), hint)
    number = values.item()
    if name != "select_degree":
        return number
    if not (number.is_integer() and 0 <= number <= arguments[2]):
        hint = "Return the degree itself, not its score or its place in some other list."
        _refuse(name, f"a whole number from 0 to {arguments[2]}", f"{number:g}", hint)
    return int(number)


def _predictor(name: str, result: Any) -> Any:
    if not callable(getattr(result, "predict", result)):
        hint = (
            "Return something that predicts at new inputs, not coefficients or fitted values. "
            "If your course asks for those, its teacher can supply an --adapter."
        )
        _refuse(name, "a function, or an object with .predict", _kind(result), hint)
    return result


def _rows(name: str, result: Any, n: int) -> NDArray[np.float64]:
    values = _numbers(name, result)
    if values.shape != (n,):
        hint = "Return one number for each input, in a flat array, even for a single input."
        if name == PREDICTOR and values.ndim == 1:
            hint = "Does the predictor use the inputs that it is given, or the training inputs?"
        _refuse(name, f"an array of shape ({n},)", _kind(values), hint)
    return values


def _numbers(name: str, result: Any) -> NDArray[np.float64]:
    try:
        values = np.asarray(result).astype(float, casting="unsafe" if _real(result) else "safe")
    except (TypeError, ValueError):
        _refuse(name, "real numbers", _kind(result), "Return the numbers and nothing else.")
    if not np.isfinite(values).all():
        hint = "Look for a division by zero, an overflow, or the mean of an empty array."
        _refuse(name, "finite numbers", str(values[~np.isfinite(values)][0]), hint)
    return values


def _real(result: Any) -> bool:
    """Objects count, for the sake of fractions; text and complex numbers do not."""
    return np.asarray(result).dtype.kind in "iufO"


def _indices(result: Any) -> list[NDArray[np.intp]]:
    expected = "a flat array of integer indices for each fold"
    hint = "Each fold lists its own rows: not a mask, and not a pair of training and test rows."
    if not np.iterable(result):
        _refuse("folds", expected, _kind(result), hint)
    folds = []
    for fold in result:
        nested = isinstance(fold, list | tuple) and fold and np.iterable(fold[0])
        rows = np.array(None if nested else fold)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
            _refuse("folds", expected, f"a fold that is {_kind(fold)}", hint)
        folds.append(rows.astype(np.intp))
    return folds


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with shape {value.shape}"
    return f"an object of type {type(value).__name__}"


def _refuse(name: str, expected: str, observed: str, hint: str) -> NoReturn:
    raise Broken(Failure(f"what {name} returns", expected, observed, hint=hint))
