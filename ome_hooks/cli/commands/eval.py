from typing import Annotated, Any

import typer

from ome_hooks.cli import door
from ome_hooks.errors import OmeError
from ome_hooks.text import one_line

app = typer.Typer(help="Measure recall on labelled prompts.")

Floor = Annotated[float | None, typer.Option(min=0, max=1, help="Fail only below this, not on every missed case.")]
_COLUMNS = ("cases", "passRate", "precision", "recall", "f1", "falseRecalls", "mrr", "ndcg")
_MOST_CASES = 20


@app.command()
def recall(
    suite: Annotated[str | None, typer.Option(metavar="FILE", help="The suite to run.")] = None,
    use_current_library: Annotated[
        bool, typer.Option("--use-current-library", help="Use your own cards and settings, not the suite's.")
    ] = False,
    experiences: Annotated[str | None, typer.Option(metavar="FILE", help="Cards to use in the suite's place.")] = None,
    compare: Annotated[
        tuple[str, str] | None, typer.Option(metavar="BEFORE AFTER", help="Compare two --json reports instead.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, max=20, help="The most cards for one prompt.")] = None,
    threshold: Annotated[float | None, typer.Option(min=0, max=100, help="The score that a card needs.")] = None,
    min_pass_rate: Floor = None,
    min_precision: Floor = None,
    min_recall: Floor = None,
    min_f1: Floor = None,
) -> int:
    """Run a suite, or compare two runs. Exits 1 if a case fails, or if one got worse."""
    from ome_hooks.api import evaluating

    if compare and not suite:
        report = evaluating.compare(*compare)
        door.emit(report, lambda: _comparison(report))
    elif suite and not compare:
        floors = {"passRate": min_pass_rate, "precision": min_precision, "recall": min_recall, "f1": min_f1}
        with door.progress("Running cases") as progress:
            report = evaluating.evaluate(
                door.workspace(),
                suite,
                use_current_library=use_current_library,
                cards_path=experiences,
                limit=limit,
                threshold=threshold,
                floors={name: floor for name, floor in floors.items() if floor is not None},
                progress=progress,
            )
        door.emit(report, lambda: _page(report))
    else:
        raise OmeError("Give either --suite FILE or --compare BEFORE AFTER.", "usage")
    return 0 if report["ok"] else 1


def _page(report: dict[str, Any]) -> str:
    figures = report["metrics"]
    rows = {tag: [row[name] for name in _COLUMNS] for tag, row in (report["byTag"] | {"(all)": figures}).items()}
    return "\n".join(
        [
            f"{one_line(report['suite'], 80)}: {report['cardCount']} cards, threshold {report['threshold']:g}",
            *_cases("Failed", [case for case in report["cases"] if not case["passed"]]),
            *_table(_COLUMNS, rows),
            f"False recalls: {figures['falseRecalls']} of {figures['negatives']} prompts that expect no card.",
            *(f"{name} is below its floor." for name in report["belowFloor"]),
            *door.warnings(report),
        ]
    )


def _comparison(report: dict[str, Any]) -> str:
    rows = report["metrics"] | {f"f1 of {tag}": row["f1"] for tag, row in report["byTag"].items()}
    lines = _table(("before", "after", "delta"), {name: list(row.values()) for name, row in rows.items()})
    lines += [*_cases("Better", report["improvements"]), *_cases("Worse", report["regressions"])]
    if left_out := report["notCompared"]:
        lines.append(f"Added, removed or relabelled, so not compared: {one_line(', '.join(left_out), 200)}")
    return "\n".join(lines).strip("\n")


def _cases(heading: str, cases: list[dict[str, Any]]) -> list[str]:
    lines = ["", f"{heading}: {len(cases)}"] if cases else []
    for case in cases[:_MOST_CASES]:
        faults = [f"missed {card}" for card in case["missingCards"]] + [f"wrong {card}" for card in case["wrongCards"]]
        lines.append(f"  {case['id']}: {one_line(case['prompt'], 60)}  {'; '.join(faults)}".rstrip())
    return lines + (["  (--json lists them all)"] if len(cases) > _MOST_CASES else [])


def _table(columns: tuple[str, ...], rows: dict[str, list[float | None]]) -> list[str]:
    def cell(value: float | str | None) -> str:
        return f"{value:.3f}" if isinstance(value, float) else "-" if value is None else str(value)

    def line(label: str, values: tuple[str, ...] | list[float | None]) -> str:
        cells = (cell(value).rjust(max(len(name), 6) + 2) for name, value in zip(columns, values, strict=True))
        return label.ljust(max(map(len, rows))) + "".join(cells)

    return ["", line("", columns), *(line(label, values) for label, values in rows.items())]
