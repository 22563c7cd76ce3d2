"""`overfit flatten IN OUT`: divide the uneven illumination out of an image, or a folder of them."""

import argparse
import math
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from overfit.common.output import check_target, replacing
from overfit.common.terminal import add_output_options, print_json

if TYPE_CHECKING:
    from .channels import Plane, Settings

MAPS = ("field", "field_std")
DOUBTFUL = 0.1  # a band this wide, as a share of the field, earns a warning


@dataclass(frozen=True)
class Summary:
    """What was done to one file. Over its pages and channels: the worst, or the total."""

    input: str
    output: str
    degree: int
    background: float
    uncertainty: float
    clipped: int


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="IN", help="a TIFF, PNG or JPEG file, or a folder of them")
    add("output", type=Path, metavar="OUT", help="the file or folder to write")
    add("--mask", type=Path, metavar="IMAGE", help="white on the background (default: find it)")
    add("--degree", type=degree, default="auto", help="the field's degree (default: auto)")
    dark = parser.add_mutually_exclusive_group()
    dark.add_argument("--dark", type=Path, metavar="IMAGE", help="a dark frame to take off first")
    dark.add_argument("--offset", type=number, help="a camera offset to take off first")
    add("--subtract", action="store_true", help="subtract an additive background, not divide")
    add("--field", type=Path, metavar="PATH", help="save the field (TIFF; a folder if IN is one)")
    add("--field-std", type=Path, metavar="PATH", help="save its standard error likewise")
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
    from tqdm import tqdm

    from .channels import Settings
    from .formats.images import read_image

    jobs = _jobs(args)
    dark = read_image(args.dark) if args.dark else args.offset
    settings = Settings(args.mask and read_image(args.mask), dark, args.degree, args.subtract)
    summaries: list[Summary] = []
    shown = None
    # Everything is drafted first and moved into place at the end, so that a failure writes nothing.
    with ExitStack() as drafts:
        if args.input.is_dir():
            for target in next(iter(jobs.values())).values():
                drafts.enter_context(_folder(target.parent))
        _check_targets(jobs, args)
        for source in tqdm(jobs, unit="file", disable=not args.input.is_dir()):
            summary, plane = _correct_file(source, jobs[source], settings, drafts)
            summaries.append(summary)
            if args.plot and (shown is None or plane.uncertainty > shown.uncertainty):
                shown = plane
        if shown:
            from overfit.common.figure import save

            from .plot import plot_flat_field

            save(plot_flat_field(shown.result, shown.place), args.plot)
    _report(summaries, args)
    return 0


def _jobs(args: argparse.Namespace) -> dict[Path, dict[str, Path]]:
    """For each input, where its corrected image and its maps go."""
    from .formats.images import images_in

    asked = {kind: path for kind in ("output", *MAPS) if (path := getattr(args, kind))}
    folder = args.input.is_dir()

    def target(kind: str, source: Path) -> Path:
        if not folder and not asked[kind].is_dir():
            return Path(asked[kind])
        suffix = "" if kind == "output" or source.suffix.lower() in (".tif", ".tiff") else ".tif"
        return Path(asked[kind], source.name + suffix)

    sources = images_in(args.input) if folder else [args.input]
    return {source: {kind: target(kind, source) for kind in asked} for source in sources}


@contextmanager
def _folder(path: Path) -> Iterator[None]:
    """Make the folder if need be, and take it away again after a failure."""
    made = not path.exists()
    if not made and not path.is_dir():
        raise ValueError(f"{path} is a file; IN is a folder, so name a folder to write to")
    path.mkdir(exist_ok=True)
    try:
        yield
    except BaseException:
        if made:
            path.rmdir()
        raise


def _check_targets(jobs: dict[Path, dict[str, Path]], args: argparse.Namespace) -> None:
    inputs = {path.resolve(): path for path in [*jobs, args.mask, args.dark] if path}
    writes = [(target, source) for source in jobs for target in jobs[source].values()]
    taken = set()
    for target, source in writes + ([(args.plot, args.input)] if args.plot else []):
        check_target(target, source, args.mask, args.dark, inputs.get(target.resolve()))
        if target.resolve() in taken:
            raise ValueError(f"{target} is named for two results; give each its own")
        taken.add(target.resolve())


def _correct_file(
    source: Path, targets: dict[str, Path], settings: "Settings", drafts: ExitStack
) -> tuple[Summary, "Plane"]:
    """Draft one input's results. Returns its summary and its least certain plane."""
    from tqdm import tqdm

    from .channels import correct_pages, float_pages
    from .formats.images import check_format, read_image, write_image

    pages = read_image(source)
    results = {kind: float_pages(pages) if kind in MAPS else pages for kind in targets}
    for kind, target in targets.items():
        check_format(target, results[kind])
    worst, highest, least, clipped = None, 0, 1.0, 0
    planes = correct_pages(str(source), pages, settings)
    count = sum(len(page.light_channels) for page in pages)
    for plane in tqdm(planes, total=count, unit="plane", leave=False, delay=2, disable=None):
        for kind in results.keys() & MAPS:
            channel = pages[plane.page].light_channels.index(plane.channel)
            results[kind][plane.page].displayed[..., channel] = getattr(plane.result, kind)
        highest, clipped = max(highest, plane.result.degree), clipped + plane.clipped
        least = min(least, float(plane.result.background.mean()))
        if worst is None or plane.uncertainty > worst.uncertainty:
            worst = plane
    assert worst is not None
    for kind, target in targets.items():
        write_image(drafts.enter_context(replacing(target)), results[kind])
    output = str(targets["output"])
    return Summary(str(source), output, highest, least, worst.uncertainty, clipped), worst


def _report(summaries: list[Summary], args: argparse.Namespace) -> None:
    for summary in summaries:
        if not args.subtract and summary.uncertainty > DOUBTFUL:
            warnings.warn(
                f"{summary.input}: the field is uncertain by {summary.uncertainty:.0%} or more in "
                "places; --plot shows where, and --mask can name the background",
                stacklevel=1,
            )
    if args.json:
        result: dict[str, Any] = {
            "degree": max(summary.degree for summary in summaries),
            "clipped": sum(summary.clipped for summary in summaries),
            "files": [asdict(summary) for summary in summaries],
        }
        print_json(result)
        return
    for summary in summaries:
        band = f"{summary.uncertainty:.3g}" if args.subtract else f"{summary.uncertainty:.2%}"
        print(
            f"{summary.output}: degree {summary.degree}, {summary.background:.0%} background, "
            f"field within ±{band} on 95% of the image, {summary.clipped:,} values clipped"
        )
