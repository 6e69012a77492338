"""How accuracy holds up on the corpus: at the limits of quality, and on faster paths. Name parts to run only those."""

import cv2
import numpy as np
import torch

from common import corpus, run_named
from framewitness import examine
from framewitness.faces.align import aligned_face, grey
from framewitness.faces.clarity import sharpness
from framewitness.faces.quality import MIN_SHARPNESS
from framewitness.lab.data import extract
from framewitness.lab.data.augment import jpeg
from framewitness.lab.data.splits import sample
from framewitness.lab.evaluate import metrics
from framewitness.lab.evaluate.analyses import for_each
from framewitness.lab.train.integrity import embedded, spliced
from framewitness.media.crop import resize
from framewitness.models.gradcam import torch_detector
from framewitness.models.integrity import load_integrity
from framewitness.models.registry import DETECTORS, WINDOW
from framewitness.models.scorers import read_face, read_window
from framewitness.models.temporal import load_temporal
from framewitness.pipeline import sampling


def auc(clips, scores):
    return f"{metrics.auc(np.array([clip.fake for clip in clips]), np.array(scores)):.3f}"


def bursts():
    """A quick analysis as it treats the later part of a long video: 1.4 seconds in every four."""
    sampling.OPENING_SECONDS, clips = -sampling.BURST_INTERVAL_SECONDS, corpus("test")
    scores = for_each(lambda clip: examine(clip.path, depth="quick").verdict.log10_lr or 0, clips)
    print(f"test, in bursts only: AUC {auc(clips, list(scores))}")


def face_of(clip, record):
    image = np.array(extract.faces_of(clip).images[0])
    return record.crop(image, extract.box_in(image))


@torch.no_grad()
def fp32():
    """ONNX Runtime against torch, on a face and a window of each val clip."""
    clips, temporal = corpus("val"), load_temporal()
    for name in *DETECTORS, "temporal":
        scores = []
        for clip in clips:
            if name == "temporal":
                window = grey(np.array(extract.aligned_sequence_of(clip).images[:WINDOW]))
                scores.append((read_window(window), temporal(torch.tensor(window[None])).item()))
            else:
                face = face_of(clip, DETECTORS[name])
                scores.append((read_face(name, face).logit, torch_detector(name)(torch.tensor(face[None])).item()))
        fast, exact = np.transpose(scores)
        print(f"{name}: AUC {auc(clips, fast)} and {auc(clips, exact)}; logits within {np.abs(fast - exact).max():.0e}")


def limits():
    """What shrinking, blurring and darkening do to the detectors' raw scores of one face from each of 100 val clips."""
    clips = sample(corpus("val"), 100)
    real = ~np.array([clip.fake for clip in clips])

    def shrunk(box_side):
        return lambda face: cv2.resize(face, (round(0.86 * box_side),) * 2, interpolation=cv2.INTER_AREA)

    def dimmed(level):
        def dim(face):
            return cv2.convertScaleAbs(face, alpha=level / np.percentile(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY), 90))

        return lambda face: jpeg(dim(face), 85)

    changes = {"untouched": lambda face: face}
    changes |= {f"{side} px": shrunk(side) for side in (72, 56, 40)} | {f"grey {n}": dimmed(n) for n in (56, 28, 14)}
    for name, change in changes.items():
        scores = [
            np.average(
                [read_face(r.name, resize(change(face_of(clip, r)), r.size)).logit for r in DETECTORS.values()],
                weights=[record.vote_weight for record in DETECTORS.values()],
            )
            for clip in clips
        ]
        print(f"{name}: AUC {auc(clips, scores)}, mean logit of real faces {np.array(scores)[real].mean():+.2f}")


def blur():
    """Each detector's `blur_bias`: real val faces, blurred until they are only just fit to judge."""
    rises = []
    for clip in [clip for clip in corpus("val") if not clip.fake]:
        faces = extract.faces_of(clip)
        image, landmarks = np.array(faces.images[0]), faces.landmarks[0] * len(faces.images[0])
        box, blurred = extract.box_in(image), image
        for radius in np.arange(0.4, 9, 0.2):
            if sharpness(aligned_face(worse := cv2.GaussianBlur(image, (0, 0), radius), landmarks)) < MIN_SHARPNESS:
                break
            blurred = worse
        rises.append(
            [[read_face(r.name, r.crop(each, box)).logit for each in (image, blurred)] for r in DETECTORS.values()]
        )
    print(dict(zip(DETECTORS, np.diff(rises).mean(axis=(0, 2)).round(1).tolist(), strict=True)))


def mean_real_heat():
    """swift's `mean_real_heat`: how far each patch of real train faces lies above the median patch."""
    clips = extract.gather(extract.faces_of, [clip for clip in corpus("train") if not clip.fake])
    mean = np.mean([read_face("swift", face_of(clip, DETECTORS["swift"])).patch_logits for clip in clips], axis=0)
    print((mean - np.median(mean)).clip(0).astype(float).round(1).tolist())


@torch.no_grad()
def integrity():
    """ICR-Net's parts on swift's embeddings, for 20 frames of 140 val clips: clean, and with half of them damaged."""
    network, rng = load_integrity(), np.random.default_rng(0)
    runs = extract.gather(embedded, sample(corpus("val"), 140))
    clips = [clip for clip in runs for _ in range(4)]
    embeddings, logits, harm = map(np.stack, zip(*(spliced(runs[clip], rng) for clip in clips), strict=True))
    for side, title in enumerate(("clean", "damaged")):
        inputs = torch.tensor(embeddings[:, side])
        corrected, trained = network.correct(inputs), network(inputs).numpy().clip(0.02)
        scores = {
            "swift's mean logit": logits[:, side].mean(1),
            "weighted by ICR's integrity": np.average(logits[:, side], 1, corrected.integrity.numpy()),
            "weighted by the trained integrity": np.average(logits[:, side], 1, trained),
            "ICR's head without correction": network.head(((inputs - network.centre) @ network.axes).mean(1))[:, 0],
            "ICR's head with correction": network.head(corrected.embeddings.mean(1))[:, 0],
        }
        print(title, {name: auc(clips, values) for name, values in scores.items()}, f"mean weight {trained.mean():.2f}")
    spotted = [metrics.auc(harm[:, 1].ravel() > 0.5, -each.ravel()) for each in (corrected.integrity.numpy(), trained)]
    print("telling damaged frames: ICR's integrity {:.3f}, the trained one {:.3f}".format(*spotted))


if __name__ == "__main__":
    run_named({part.__name__: part for part in (fp32, limits, blur, mean_real_heat, integrity, bursts)})
