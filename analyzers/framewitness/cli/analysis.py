"""The commands that read videos."""

import json
from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path
from typing import TYPE_CHECKING

from framewitness.cli.output import Progress, complain, harmless
from framewitness.errors import FramewitnessError
from framewitness.modalities import MODALITIES

if TYPE_CHECKING:
    from framewitness.case.model import Case


def add_analysis_options(parser: ArgumentParser) -> None:
    parser.add_argument("--depth", type=str.lower, choices=["quick", "full"], default="full", help="default: full")
    parser.add_argument("--model", action="append", default=[], metavar="NAME", help="a detector or a preset")
    parser.add_argument("--calibration", type=Path, metavar="FILE", help="one written by `calibrate`")


def add_commands(commands: _SubParsersAction) -> None:
    parser = commands.add_parser("analyze", aliases=["analyse"], help="examine videos and print their verdicts")
    parser.add_argument("videos", nargs="+", metavar="VIDEO")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--case", type=Path, metavar="FILE", help="save the case")
    parser.add_argument("--report", type=Path, metavar="FILE.pdf", help="write the PDF report")
    parser.add_argument(
        "--without", action="append", default=[], type=str.lower, choices=MODALITIES, metavar="MODALITY",
        help=f"leave out of the verdict: {', '.join(MODALITIES)}",
    )  # fmt: skip
    parser.add_argument("--no-cache", action="store_true", help="neither use nor keep a finished analysis")
    add_analysis_options(parser)
    parser.set_defaults(run=analyze)

    parser = commands.add_parser("frame", help="save one frame as a picture")
    parser.add_argument("video", type=Path, metavar="VIDEO")
    parser.add_argument("number", type=int, metavar="N", help="from 0, in display order")
    parser.add_argument("out", type=Path, metavar="OUT.png")
    parser.set_defaults(run=frame)

    parser = commands.add_parser("batch", help="analyse every video in a folder and rank them")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--out", type=Path, metavar="FOLDER", required=True, help="for the cases and results.csv")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster")
    add_analysis_options(parser)
    parser.set_defaults(run=batch)


def analyze(options: Namespace) -> int:
    from framewitness.pipeline import examine

    _check_outputs(options)
    failed = False
    for video in options.videos:
        try:
            with Progress(Path(video).name) as progress:
                case = examine(
                    video, depth=options.depth, models=options.model, without=options.without,
                    calibration=options.calibration, progress=progress, cache=not options.no_cache,
                )  # fmt: skip
        except Exception as error:
            complain(error)
            failed = True
            continue
        print(json.dumps(case.summary(video)) if options.json else harmless(_words(case, video)), flush=True)
        if options.case:
            from framewitness.case.file import save_case

            save_case(case, options.case)
        if options.report:
            from framewitness.case.export import write_report

            write_report(case, options.report)
    return int(failed)


def _check_outputs(options: Namespace) -> None:
    """Before the analysis, so that no time is wasted."""
    from framewitness.storage import check_outputs

    outputs = [path for path in (options.case, options.report) if path]
    if outputs and len(options.videos) > 1:
        raise FramewitnessError("--case and --report take one video; for many, use `framewitness batch`.")
    check_outputs(outputs, [Path(video) for video in options.videos])
    if options.case:
        from framewitness.case.file import refuse_losing_work

        refuse_losing_work(options.case)


def _words(case: "Case", video: str) -> str:
    from framewitness.present import wording

    verdict, analysis = case.verdict, case.analysis
    lines = [wording.explanation(verdict), *wording.caveats(analysis, verdict)]
    if case.state.settings.off:
        lines.append(f"With the default settings: {wording.brief(case.default_verdict)}")
    if analysis.provenance.status != "absent":
        lines.append(analysis.provenance.summary)
    if person := analysis.person(verdict.person or 0):
        for name, evidence in person.evidence.items():
            if name in verdict.contributions:
                lines.append(f"{name:9} {wording.signed(verdict.contributions[name])}  {evidence.remark}")
            else:
                lines.append(f"{name:9} {'switched off' if evidence.measured else f'not assessed: {evidence.reason}'}")
    if len(verdict.people) > 1:
        lines += [f"Person {key}: {wording.brief(each)}" for key, each in verdict.people.items()]
    lines += [
        f"Flagged: Person {segment.person}, {wording.timecode(segment.start)} to {wording.timecode(segment.end)}"
        for segment in verdict.segments
    ]
    return "\n  ".join([f"{video}: {wording.brief(verdict)}", *lines])


def frame(options: Namespace) -> None:
    from framewitness.media import Video, pictures
    from framewitness.storage import check_outputs

    check_outputs([options.out], [options.video])
    with Video(options.video) as video:
        pictures.write(video.count_to(options.number).image, options.out)


def batch(options: Namespace) -> None:
    from framewitness.batch import Batch, cluster_runner, default_runner
    from framewitness.batch.folder import TABLE
    from framewitness.records import Options

    runner = cluster_runner(options.scheduler) if options.scheduler else default_runner()
    job = Batch(options.folder, options.out, Options(options.depth, tuple(options.model)), options.calibration)
    done = failed = 0
    with Progress("Batch", "files") as progress:
        for row in job.run(runner):
            done, failed = done + row.done, failed + row.failed
            progress(done, len(job.rows))
    print(harmless(f"{done - failed} analysed, {failed} failed; the ranking is in {options.out / TABLE}"))
