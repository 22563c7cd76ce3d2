"""Dates as days since 1970, and times of day as hours."""

import polars as pl

_CLOCK = (
    r"(?P<hour>\d{1,6}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
)
_ZONE = r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
_MOMENT = rf"^(?P<day>.+?)(?:,?[t ]+{_CLOCK}{_ZONE})?$"
_YEAR_MONTH = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])"
_DAY = r"(?:0[1-9]|[12]\d|3[01])"
COMPACT = f"^{_YEAR_MONTH}{_DAY}?$"
# polars turns from 2068 to 1969. Leaving out 40 to 68 refuses a series that would tear there.
_YY = r"(?:[0-37-9]\d|69)"
# Shapes of a date once its separators are dashes. polars alone would take "24" for the year 24.
_UNAMBIGUOUS = {
    r"\d{4}-\d\d?-\d\d?": "%Y-%m-%d",
    r"\d\d?-[a-z]+-\d{4}": "%d-%B-%Y",
    _YEAR_MONTH + _DAY: "%Y%m%d",
    rf"\d\d?-[a-z]+-{_YY}": "%d-%B-%y",
    r"[a-z]+-\d\d?-\d{4}": "%B-%d-%Y",
}
_DAY_FIRST = {r"\d\d?-\d\d?-\d{4}": "%d-%m-%Y", rf"\d\d?-\d\d?-{_YY}": "%d-%m-%y"}
_MONTH_FIRST = {r"\d\d?-\d\d?-\d{4}": "%m-%d-%Y", rf"\d\d?-\d\d?-{_YY}": "%m-%d-%y"}


def readings(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The cells read with the day first, and with the month first; null where they cannot be.

    A time with an offset is moved to UTC.
    """
    parts = cells.str.to_lowercase().str.extract_groups(_MOMENT).struct.unnest()
    zone = (_number("zone_hour") + _number("zone_minute") / 60) * _number("sign", "1")
    hours = parts.select(pl.when(_number("hour") < 24).then(_hours() - zone)).to_series()
    days = parts.select(pl.col("day").unique())
    both = days.with_columns(dmy=_day(_DAY_FIRST), mdy=_day(_MONTH_FIRST)).with_columns(
        # Nobody writes the month first with points.
        mdy=pl.when(pl.col("day").str.contains(r"^\d+\.\d+\.")).then("dmy").otherwise("mdy")
    )
    read = parts.select("day").join(both, on="day", how="left", maintain_order="left")
    return read["dmy"] + hours / 24, read["mdy"] + hours / 24


def hours(cells: pl.Series) -> pl.Series:
    """Cells such as 9:30 or 2:15:10 pm as hours; null where they are something else."""
    parts = cells.str.to_lowercase().str.extract_groups(f"^{_CLOCK}$").struct.unnest()
    # Beside 1:02:10, the cell 58:30 is minutes and seconds, and 12:30 may be.
    short = pl.col("second").is_null()
    unclear = short & (~short).any() & (short & (_number("hour") >= 24)).any()
    return parts.select(pl.when(pl.col("hour").is_not_null() & ~unclear).then(_hours())).to_series()


def _number(part: str, ending: str = "") -> pl.Expr:
    return (pl.col(part).str.replace(",", ".") + ending).cast(pl.Float64, strict=False).fill_null(0)


def _hours() -> pl.Expr:
    hour, half = _number("hour"), pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    return hour + _number("minute") / 60 + _number("second") / 3600


def _day(order: dict[str, str]) -> pl.Expr:
    day = (
        pl.col("day")
        .str.replace_all("[-/., ]+", "-")
        .str.replace(r"\bsept\b", "sep")
        # A month or a quarter alone stands for its first day.
        .str.replace(r"^(?:(\d{4})-?(q[1-4])|(q[1-4])-?(\d{4}))$", "${1}${4}-${2}${3}")
        .str.replace_many(["q1", "q2", "q3", "q4"], ["01", "04", "07", "10"])
        .str.replace(f"^({_YEAR_MONTH})$", "${1}01")
        .str.replace(r"^(\d{4}-\d\d)$", "${1}-01")
        .str.replace(r"^((?:[a-z]+|\d\d)-\d{4})$", "01-${1}")
    )
    month_alone = pl.col("day").str.contains(r"^\d\d[-/]\d{4}$")
    # 2024.03 is a number, and 24-03-25 may start with its year.
    unclear = pl.col("day").str.contains(r"^(?:\d+[., ]\d+|\d\d-\d\d-\d\d)$")
    options = [
        pl.when(month_alone).then(day.str.to_date("%d-%m-%Y", strict=False)),
        *(
            pl.when(day.str.contains(f"^{shape}$")).then(day.str.to_date(form, strict=False))
            for shape, form in (_UNAMBIGUOUS | order).items()
        ),
    ]
    return pl.when(~unclear).then(pl.coalesce(options)).cast(pl.Int32).cast(pl.Float64)
