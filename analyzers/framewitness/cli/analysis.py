"""The commands that read videos."""

import json
from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path

from framewitness.cli.output import Progress, add_overwrite_option, complain, harmless
from framewitness.errors import FramewitnessError
from framewitness.modalities import modalities


def add_analysis_options(parser: ArgumentParser) -> None:
    """The options that `analyze`, `batch` and `evaluate` share."""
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
        "--without", action="append", default=[], type=str.lower, choices=modalities(), metavar="MODALITY",
        help=f"leave out of the verdict: {', '.join(modalities())}",
    )  # fmt: skip
    parser.add_argument("--no-cache", action="store_true", help="neither use nor keep a finished analysis")
    parser.add_argument(
        "--trust-list", type=Path, metavar="FILE.pem", help="certificates that confirm who signed Content Credentials"
    )
    add_analysis_options(parser)
    add_overwrite_option(parser)
    parser.set_defaults(run=analyze)

    parser = commands.add_parser("frame", help="save one frame as a picture")
    parser.add_argument("video", type=Path, metavar="VIDEO")
    parser.add_argument("number", type=int, metavar="N", help="from 0, in display order")
    parser.add_argument("out", type=Path, metavar="OUT.png")
    add_overwrite_option(parser)
    parser.set_defaults(run=frame)

    parser = commands.add_parser("batch", help="analyse every video in a folder and rank them")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--out", type=Path, metavar="FOLDER", required=True, help="for the cases and results.csv")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster")
    add_analysis_options(parser)
    parser.set_defaults(run=batch)


def analyze(options: Namespace) -> int:
    """A file that fails does not stop the others, but makes the exit status 1."""
    from framewitness.evidence.origin.trust import read_trust_list
    from framewitness.pipeline import examine
    from framewitness.present.text import verdict_text

    _check_outputs(options)
    if options.trust_list:
        read_trust_list(options.trust_list)  # A bad list is refused once, not for every video.
    failed = False
    for video in options.videos:
        try:
            with Progress(Path(video).name) as progress:
                case = examine(
                    video, depth=options.depth, models=options.model, without=options.without,
                    calibration=options.calibration, progress=progress, cache=not options.no_cache,
                    trust_list=options.trust_list,
                )  # fmt: skip
        except Exception as error:
            complain(error, with_code=options.json)
            failed = True
            continue
        result = json.dumps(case.summary(video)) if options.json else harmless(verdict_text(case.state, video))
        print(result, flush=True)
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

    reports, cases = ([path] if path else [] for path in (options.report, options.case))
    if (reports or cases) and len(options.videos) > 1:
        raise FramewitnessError("--case and --report take one video; for many, use `framewitness batch`.")
    check_outputs(reports, [*map(Path, options.videos), options.trust_list], cases)
    if options.case:
        from framewitness.case.file import check_case_output

        check_case_output(options.case, Path(options.videos[0]))


def frame(options: Namespace) -> None:
    from framewitness.media import Video, pictures
    from framewitness.storage import check_outputs

    check_outputs([options.out], [options.video])
    with Video(options.video) as video:
        pictures.write(video.count_to(options.number).image, options.out)


def batch(options: Namespace) -> None:
    from framewitness.batch import Batch, cluster_runner, default_runner
    from framewitness.records import Options

    runner = cluster_runner(options.scheduler) if options.scheduler else default_runner()
    job = Batch(options.folder, options.out, Options(options.depth, tuple(options.model)), options.calibration)
    done = failed = 0
    with Progress("Batch", "files") as progress:
        for row in job.run(runner):
            done, failed = done + row.done, failed + row.failed
            progress(done, len(job.rows))
    print(harmless(f"{done - failed} analysed, {failed} failed; the ranking is in {job.table}"))
