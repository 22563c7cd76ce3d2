"""`overfit flatten IN OUT`: take the uneven illumination out of an image, or a folder of them."""

import argparse
import math
import warnings
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

from overfit.common.output import check_target, is_stream, replacing
from overfit.common.terminal import add_output_options, print_json

from .channels import Settings, Shadings, correct_pages, planes_of, shared_by, uncertainty
from .flatten import FlatField
from .shared import some_of

MAPS = ("field", "field_std", "dark_field")
DOUBTFUL = 0.1  # an uncertainty past this may be the specimen's own structure


@dataclass(frozen=True)
class Summary:
    """What was done to one file. Over its pages and channels: the worst, or the total."""

    input: str
    output: str
    degree: int
    background: float
    uncertainty: float
    clipped: int
    method: str  # "divided", "subtracted", or both
    gain: tuple[float, float]
    field: str  # "own", "shared", "shared, with a dark field" or "given"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="IN", help="a TIFF, PNG or JPEG file, or a folder of them")
    add("output", type=Path, metavar="OUT", help="the file or folder to write")
    add("--mask", type=Path, metavar="IMAGE", help="white on the background (default: find it)")
    add("--degree", type=degree, default="auto", help="the field's degree (default: auto)")
    dark = parser.add_mutually_exclusive_group()
    dark.add_argument("--dark", type=Path, metavar="IMAGE", help="a dark frame to take off first")
    dark.add_argument("--offset", type=number, help="a camera offset to take off first")
    method = parser.add_mutually_exclusive_group().add_argument
    method("--subtract", action="store_const", const=True, help="the background is added light")
    method("--divide", action="store_const", const=False, dest="subtract", help="it is a gain")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--shared", action="store_const", const=True, help="one field for a folder's images")
    source("--each", action="store_const", const=False, dest="shared", help="one for each page")
    source("--flat", type=Path, metavar="IMAGE", help="apply this saved or measured field")
    add("--field", type=Path, metavar="PATH", help="save the field (TIFF; a folder if IN is one)")
    add("--field-std", type=Path, metavar="PATH", help="save its standard error likewise")
    add("--dark-field", type=Path, metavar="PATH", help="save a set's dark field likewise")
    add("--overwrite", action="store_true", help="replace files that flatten did not write")
    add_output_options(parser)


def degree(text: str) -> int | str:
    return text if text == "auto" else int(text)


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def run(args: argparse.Namespace) -> int:
    if not all(map(find_spec, ("imagecodecs", "PIL", "tifffile"))):
        raise ValueError('image files need more libraries: run pip install ".[images]" in a clone')
    from .formats.images import images_in, read_image

    sources = images_in(args.input) if args.input.is_dir() else [args.input]
    asked = {kind: path for kind in ("output", *MAPS) if (path := getattr(args, kind))}
    mask, dark, flat = (path and read_image(path) for path in (args.mask, args.dark, args.flat))
    settings = Settings(mask, dark or args.offset, flat, args.degree, args.subtract, args.shared)
    summaries: list[Summary] = []
    shown = None
    # Everything is drafted first and moved into place at the end, so that a failure writes nothing.
    with ExitStack() as drafts:
        if args.input.is_dir():
            for folder in asked.values():
                _make_folder(folder, drafts)
        jobs = {source: _targets(source, asked) for source in sources}
        _check_targets(jobs, args)
        sample = some_of(sources) if len(sources) > 1 else []
        files = (planes_of(str(source), read_image(source)) for source in sample)
        shared = shared_by(str(args.input), files, len(sample), settings)
        for source in tqdm(jobs, unit="file", disable=not args.input.is_dir()):
            summary, worst = _correct_file(source, jobs[source], settings, shared, drafts)
            if args.plot and all(summary.uncertainty > each.uncertainty for each in summaries):
                shown = worst
            summaries.append(summary)
        if shown:
            from .plot import save_plot

            save_plot(*shown, drafts.enter_context(replacing(args.plot)))
    _report(summaries, args)
    return 0


def _targets(source: Path, asked: dict[str, Path]) -> dict[str, Path]:
    """Where an input's corrected image and its maps go. In a folder they keep its name."""
    as_tiff = source.name + ("" if source.suffix.lower() in (".tif", ".tiff") else ".tif")
    return {
        kind: path / (as_tiff if kind in MAPS else source.name) if path.is_dir() else path
        for kind, path in asked.items()
    }


def _make_folder(path: Path, drafts: ExitStack) -> None:
    """Make the folder if need be, and take it away again if it is left empty."""
    if not path.exists():
        path.mkdir()
        drafts.callback(lambda: None if any(path.iterdir()) else path.rmdir())
    elif not path.is_dir():
        raise ValueError(f"{path} is a file; IN is a folder, so name a folder to write to")


def _check_targets(jobs: dict[Path, dict[str, Path]], args: argparse.Namespace) -> None:
    from .formats.images import is_foreign

    inputs = {path.resolve(): path for path in jobs}
    writes = [(target, source) for source in jobs for target in jobs[source].values()]
    taken = set()
    for target, source in writes + ([(args.plot, args.input)] if args.plot else []):
        check_target(target, source, args.mask, args.dark, args.flat, inputs.get(target.resolve()))
        if target.resolve() in taken:
            raise ValueError(f"{target} is named for two results; give each its own")
        taken.add(target.resolve())
        if not args.overwrite and not is_stream(target) and is_foreign(target):
            raise ValueError(
                f"{target} exists, and flatten did not write it; --overwrite replaces it"
            )


def _correct_file(
    source: Path, targets: dict[str, Path], settings: Settings, shared: Shadings, drafts: ExitStack
) -> tuple[Summary, tuple[FlatField, str]]:
    """Draft one input's results. Returns its summary, and its least certain result and place."""
    from .formats.images import check_format, read_image, write_image

    pages = read_image(source)
    results = {kind: [page.blank() for page in pages] for kind in MAPS if kind in targets}
    results["output"] = pages
    for kind, target in targets.items():
        check_format(target, results[kind])
    rows: list[Summary] = []
    planes = correct_pages(str(source), pages, settings, shared)
    for plane, result, clipped in tqdm(planes, unit="plane", leave=False, delay=2, disable=None):
        for kind in results.keys() & MAPS & result.arrays.keys():
            plane.draw(results[kind], kind, result)
        field = "given" if settings.flat else "shared" if result.shared else "own"
        row = Summary(
            str(source),
            str(targets["output"]),
            result.degree,
            float(result.background.mean()),
            uncertainty(result, in_units=bool(settings.subtract)),
            clipped,
            "subtracted" if result.subtracted else "divided",
            result.gain,
            field if result.dark_field is None else f"{field}, with a dark field",
        )
        if all(row.uncertainty > each.uncertainty for each in rows):
            worst = result, plane.place
        rows.append(row)
    for kind, target in targets.items():
        write_image(drafts.enter_context(replacing(target)), results[kind])
    summary = replace(
        max(rows, key=lambda row: row.uncertainty),
        degree=max(row.degree for row in rows),
        background=min(row.background for row in rows),
        clipped=sum(row.clipped for row in rows),
        method=" and ".join(sorted({row.method for row in rows})),
        gain=(min(row.gain[0] for row in rows), max(row.gain[1] for row in rows)),
    )
    return summary, worst


def _report(summaries: list[Summary], args: argparse.Namespace) -> None:
    doubtful = [each for each in summaries if each.uncertainty > DOUBTFUL]
    if doubtful and not args.subtract:
        others = f" and {len(doubtful) - 1} more" if doubtful[1:] else ""
        warnings.warn(
            f"{doubtful[0].input}{others}: the field is uncertain by over {DOUBTFUL:.0%} in "
            "places; --plot shows where, and --mask can name the background",
            stacklevel=1,
        )
    if args.json:
        files = [asdict(summary) for summary in summaries]
        degrees, clipped = ([each[key] for each in files] for key in ("degree", "clipped"))
        print_json({"degree": max(degrees), "clipped": sum(clipped), "files": files})
        return
    for summary in summaries:
        band = f"{summary.uncertainty:.3g}" if args.subtract else f"{summary.uncertainty:.2%}"
        gain = ", gain {:.2f} to {:.2f}".format(*summary.gain) * (summary.method != "subtracted")
        fit = (
            f", degree {summary.degree}, {summary.background:.0%} background, "
            f"within ±{band} on 95% of the image"
        )
        print(
            f"{summary.output}: {summary.method}{gain}, {summary.clipped:,} values clipped; "
            f"field: {summary.field}{'' if args.flat else fit}"
        )
