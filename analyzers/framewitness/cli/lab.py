"""The commands that train, calibrate and measure."""

import json
from argparse import Namespace, _SubParsersAction
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from framewitness.cli.analysis import add_analysis_options
from framewitness.cli.output import Progress, add_overwrite_option, harmless
from framewitness.cli.tables import evaluation_text
from framewitness.errors import ErrorCode, FramewitnessError
from framewitness.storage import check_outputs

if TYPE_CHECKING:
    from framewitness.lab.data.manifest import Clip


def add_commands(commands: _SubParsersAction) -> None:
    evaluator = commands.add_parser("evaluate", help="measure accuracy on labelled clips")
    trainer = commands.add_parser("train", help="make a weight file from a recipe")
    calibrator = commands.add_parser("calibrate", help="fit the verdict to labelled clips")
    splitter = commands.add_parser("split", help="share labelled clips out by person into train, val and test")
    trainer.add_argument("recipe", metavar="RECIPE", help="a model's name, or a TOML file")
    handlers = (evaluator, evaluate), (trainer, train), (calibrator, calibrate), (splitter, split)
    for (parser, run), default_split in zip(handlers, ("all", "train", "val", "all"), strict=True):
        parser.add_argument("manifest", type=Path, metavar="MANIFEST.csv", help="or a folder with real/ and fake/")
        parser.add_argument("--split", metavar="NAME", help=f"default: {default_split}")
        add_overwrite_option(parser)
        parser.set_defaults(run=run)
    evaluator.add_argument("--json", action="store_true")
    evaluator.add_argument("--plots", type=Path, metavar="FILE.png", help="draw the ROC and calibration curves")
    evaluator.add_argument("--sample", type=int, metavar="N", help="use a fixed sample of N clips, half of them real")
    evaluator.add_argument("--corruptions", action="store_true", help="also measure 24 corrupted copies of each clip")
    evaluator.add_argument("--edits", action="store_true", help="also measure 7 ordinarily edited copies of each clip")
    evaluator.add_argument("--joined", action="store_true", help="also measure splices and compilations")
    add_analysis_options(evaluator)
    for parser in trainer, calibrator:
        parser.add_argument("--more", type=Path, action="append", default=[], metavar="MANIFEST.csv", help="more clips")
    trainer.add_argument("--crops", type=Path, metavar="FOLDER", help="face crops laid out like DFDC's")
    trainer.add_argument("--drawn", type=Path, metavar="FOLDER", help="pictures of drawn faces, for the recipe drawn")
    trainer.add_argument("--out", type=Path, metavar="FILE.safetensors", required=True)
    calibrator.add_argument("--model", action="append", default=[], metavar="NAME", help="default: the shipped ones")
    calibrator.add_argument("--out", type=Path, metavar="FILE.json", help="needed unless a model is an installed one")
    calibrator.add_argument(
        "--measure", action="append", default=[], metavar="SPLIT", help="record this split's error rates for reports"
    )
    splitter.add_argument("--out", type=Path, metavar="FILE.csv", required=True)

    parser = commands.add_parser("corrupt", help="write a copy of a video with one of DF-TCB's stream corruptions")
    parser.add_argument("video", type=Path, metavar="VIDEO")
    parser.add_argument("out", type=Path, metavar="OUT.mp4")
    parser.add_argument(
        "--kind", required=True, help="black, motion-blur, packet-loss, bit-errors, or h264- or h265- with crf or abr"
    )
    parser.add_argument("--severity", type=int, choices=[1, 2, 3], default=2, help="default: 2")
    parser.add_argument("--pattern", type=str.lower, choices=["consecutive", "spread"], default="consecutive")
    parser.add_argument("--seed", type=int, default=0)
    add_overwrite_option(parser)
    parser.set_defaults(run=corrupt)


def _clips(manifest: Path, name: str | None, default: str | None = None) -> list["Clip"]:
    """The clips of the split `name`, or else of `default`. A manifest without splits is used whole."""
    from framewitness.lab.data.manifest import read_manifest, require_files

    clips = read_manifest(manifest, name)
    if name is None and default and any(clip.split for clip in clips):
        clips = read_manifest(manifest, default)
    require_files(clips)
    return clips


def _all_clips(options: Namespace, split: str) -> list["Clip"]:
    """Those of the manifest and of each one given with `--more`."""
    clips = _clips(options.manifest, options.split, split)
    for number, manifest in enumerate(options.more, 1):
        clips += [replace(clip, collection=number) for clip in _clips(manifest, None, split)]
    return clips


def _check_output(out: Path | None, manifest: Path, *inputs: Path | None) -> None:
    """Apply the overwrite rule before any long work. No input may be replaced, nor a clip of any split."""
    from framewitness.lab.data.manifest import read_manifest

    if out:
        check_outputs([out], [manifest, *inputs, *(clip.path for clip in read_manifest(manifest))])


def train(options: Namespace) -> None:
    from framewitness.lab.data.manifest import read_manifest
    from framewitness.lab.train.recipe import read_recipe

    recipe, clips = read_recipe(options.recipe), _all_clips(options, "train")
    for manifest in options.manifest, *options.more:
        _check_output(options.out, manifest, Path(options.recipe))
    held_out = [clip for clip in read_manifest(options.manifest) if clip.split == "val" != clips[0].split]
    from framewitness.lab.train.dispatch import TrainingData, train

    train(recipe, TrainingData(clips, held_out, options.crops, options.drawn), options.out)


def split(options: Namespace) -> None:
    from framewitness.lab.data.splits import SHARES, split, write_manifest

    _check_output(options.out, options.manifest)
    clips = split(_clips(options.manifest, options.split))
    write_manifest(clips, options.out)
    for name in SHARES:
        fake = [clip.fake for clip in clips if clip.split == name]
        print(f"{name}: {len(fake) - sum(fake)} real, {sum(fake)} fake")


def calibrate(options: Namespace) -> None:
    from framewitness.fusion.calibration import keep_calibrations, save_calibrations
    from framewitness.lab.evaluate.analyses import ClipAnalyser
    from framewitness.lab.evaluate.calibrate import calibrate
    from framewitness.lab.evaluate.error_rates import with_error_rates
    from framewitness.models.registry import chosen
    from framewitness.pipeline import model_digests
    from framewitness.present.wording import trust
    from framewitness.records import Options

    analysis_options = Options(models=tuple(options.model))
    installed = {record.name for record in chosen(analysis_options.models) if not record.shipped}
    if not (installed or options.out):
        raise FramewitnessError("Name the file to write with --out.", ErrorCode.INVALID_ARGUMENT)
    model_digests(analysis_options.models)  # Fails now if weights are missing.
    clips = _all_clips(options, "val")
    held_out = {name: _clips(options.manifest, name) for name in options.measure}
    for manifest in options.manifest, *options.more:
        _check_output(options.out, manifest)
    calibrations = calibrate(clips, analysis_options.models)
    analyse = ClipAnalyser(analysis_options, calibrations[0])
    measured = {name: (listed, analyse.all(listed)) for name, listed in held_out.items()}
    calibrations[0] = with_error_rates(calibrations[0], measured)
    if options.out:
        save_calibrations(calibrations, options.out)
    if installed:
        keep_calibrations([each for each in calibrations if installed & each.models.keys()])
    print(calibrations[0].basis)
    for name in calibrations[0].skill:
        print(f"{name:9} {trust(calibrations[0], name)}")


def evaluate(options: Namespace) -> None:
    from framewitness.lab.data.splits import sample
    from framewitness.lab.evaluate.accuracy import evaluate
    from framewitness.lab.evaluate.analyses import ClipAnalyser
    from framewitness.lab.evaluate.joined import when_joined
    from framewitness.lab.evaluate.robustness import under_corruptions, under_edits
    from framewitness.pipeline.selection import selected
    from framewitness.present.wording import model_caveats
    from framewitness.records import Options

    clips = _clips(options.manifest, options.split)
    _check_output(options.plots, options.manifest, options.calibration)
    clips = clips if options.sample is None else sample(clips, options.sample)
    analysis_options, calibration = selected(Options(options.depth, tuple(options.model)), options.calibration)
    analyse = ClipAnalyser(analysis_options, calibration)
    analyses = analyse.all(clips)
    results = {**evaluate(clips, analyses), "caveats": model_caveats(analysis_options)}
    for name, measure in {"edits": under_edits, "joined": when_joined, "corruptions": under_corruptions}.items():
        if getattr(options, name):
            results[name] = measure(clips, analyses, analyse)
    print(json.dumps(results) if options.json else harmless(evaluation_text(results)))
    if options.plots:
        from framewitness.lab.evaluate.curves import write_curves

        write_curves(results, options.plots)


def corrupt(options: Namespace) -> None:
    from framewitness.lab.data.corrupt import write_corrupted
    from framewitness.lab.data.corruptions import LEVELS, Corruption

    kind = options.kind.lower().replace("_", "-").replace(" ", "-").replace(".", "")
    if kind not in LEVELS:
        raise FramewitnessError(
            f"There is no corruption called {options.kind!r}; they are {', '.join(LEVELS)}.", ErrorCode.INVALID_ARGUMENT
        )
    corruption = Corruption(kind, options.severity, options.pattern)
    with Progress(options.video.name) as progress:
        write_corrupted(options.video, options.out, corruption, abs(options.seed), progress)
