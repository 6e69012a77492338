"""Made examples for the network that finds covered faces.

Each is an aligned face with something drawn on it. A cover hides the mouth or both eyes. A decoy looks like a cover but
leaves the face fit to judge: sunglasses, a beard, a microphone, subtitles, the soft mouth of a lip-synced fake.
Positions and lengths are fractions of the aligned face's side, except for blurs and blocks, which are in its pixels.
"""

import string

import cv2
import numpy as np

from framewitness.faces.align import ALIGNED_SIZE as SIDE
from framewitness.lab.data.augment import grade, jpeg, sharpen

MOUTH, EYES = np.array([0.35, 0.7, 0.65, 0.83]), np.array([0.25, 0.33, 0.75, 0.41])
"""The least that a cover hides: left, top, right, bottom."""
HEAVY_BLUR, SOFT_BLUR = (4.0, 12.0), (0.6, 2.2)
"""Ranges of Gaussian sigma: of a censor's blur, and of a generated mouth. What lies between is taught as neither."""
_OUTWARDS = np.array([-1, -1, 1, 1])
_LETTERS = list(string.ascii_letters + string.digits + " " * 10)
_X, _Y = np.meshgrid(*[(np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE] * 2)

Rng = np.random.Generator


def example(face: np.ndarray, covered: bool, rng: Rng) -> np.ndarray:
    """An aligned RGB face, relit, with a cover if `covered` and perhaps with decoys, as a tracker might deliver it."""
    face = _relit(face, rng)
    for decoy, chance in (_soft_mouth, 0.15), (_beard, 0.12), (_sunglasses, 0.12), (_microphone, 0.1):
        if rng.random() < chance:
            face = decoy(face, rng)
    if rng.random() < 0.15:
        face = _lettered(face, rng.uniform(0.9, 1.05), _colour(rng), rng)
    if rng.random() < 0.2:
        box = _beside(rng)
        face = _paste(face, _filling(face, box, rng), _rectangle(box))
    return _filmed(_cover(face, rng) if covered else face, rng)


def _cover(face: np.ndarray, rng: Rng) -> np.ndarray:
    if rng.random() < 0.12:
        return _face_mask(face, rng)
    over_eyes = rng.random() < 0.35
    margins = rng.exponential((0.1, 0.05, 0.1, 0.06)) + rng.choice([0, 1], 4, p=[0.93, 0.07]) * (1, 0.1, 1, 0.5)
    if rng.random() < 0.15:  # A band across the whole picture.
        margins[::2] = 1
    box = (EYES if over_eyes else MOUTH) + _OUTWARDS * margins
    shape = _rectangle(box, rng.normal(0, 4)) if rng.random() < 0.7 else _rounded(box + 0.04 * _OUTWARDS, rng)
    if rng.random() < 0.1:
        shape = _blurred(shape, rng.uniform(1, 2.5))
    opacity = rng.uniform(0.8, 1) if rng.random() < 0.1 else 1
    return _paste(face, _filling(face, box, rng), shape * opacity)


def _filling(face: np.ndarray, box: np.ndarray, rng: Rng) -> np.ndarray:
    """A whole picture of what a cover in `box` is made of."""
    kind = rng.choice(5, p=[0.25, 0.17, 0.2, 0.23, 0.15])
    if kind == 0:
        return _flat(cv2.mean(face[44:60, 30:66])[:3] if rng.random() < 0.2 else _colour(rng))
    if kind == 1:
        plate, (top, bottom) = _flat(_colour(rng)), np.clip(box[1::2], 0, 1)
        for row in np.linspace(top, bottom, rng.integers(3, 5))[1:-1]:
            plate = _lettered(plate, row, _colour(rng), rng)
        return plate
    if kind == 2:
        return _sticker(box, rng)
    if kind == 3:
        return _pixelated(face, rng)
    return _blurred(face, rng.uniform(*HEAVY_BLUR))


def _sticker(box: np.ndarray, rng: Rng) -> np.ndarray:
    sticker = _flat((255, rng.uniform(180, 225), rng.uniform(0, 70)) if rng.random() < 0.3 else _colour(rng))
    for _ in range(rng.integers(2, 9)):
        centre = (rng.uniform(box[:2].clip(0), box[2:].clip(max=1)) * SIDE).astype(int).tolist()
        axes, arc, line = rng.integers(2, 16, 2).tolist(), int(rng.choice([180, 360])), int(rng.choice([-1, -1, 1, 3]))
        cv2.ellipse(sticker, centre, axes, rng.choice([0, rng.uniform(0, 360)]), 0, arc, _colour(rng), line)
    return sticker


def _pixelated(face: np.ndarray, rng: Rng) -> np.ndarray:
    block = rng.uniform(6, 16)
    method = cv2.INTER_AREA if rng.random() < 0.7 else cv2.INTER_NEAREST
    blocks = cv2.resize(face, (round(SIDE / block),) * 2, interpolation=method)
    return cv2.resize(blocks, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST)


def _face_mask(face: np.ndarray, rng: Rng) -> np.ndarray:
    """A medical or cloth mask, from the bridge of the nose to the chin, shaded and perhaps pleated."""
    top, half = rng.uniform(0.44, 0.62), rng.uniform(0.33, 0.46)
    outline = [(0.5, top), (0.5 + half, top + 0.08), (0.45 + half, 0.85), (0.62, 1.02)]
    points = np.array([*outline, *((1 - x, y) for x, y in reversed(outline[1:]))]) + rng.normal(0, 0.015, (7, 2))
    pleats = rng.uniform(0, 0.12) * np.sin(rng.uniform(35, 80) * (_Y + rng.uniform(-0.5, 0.5) * (_X - 0.5) ** 2))
    shade = 1 + pleats - rng.uniform(0, 2.5) * (_X - rng.uniform(0.35, 0.65)) ** 2 + _texture(rng, 6) * 0.04
    return _paste(face, _shaded((150, 195, 225) if rng.random() < 0.3 else _colour(rng), shade), _polygon(points))


def _beside(rng: Rng) -> np.ndarray:
    """A box that hides neither the mouth nor an eye: under the lip, over the brows, or to one side."""
    left, right = (-1, 2) if rng.random() < 0.6 else (rng.uniform(-0.2, 0.4), rng.uniform(0.6, 1.2))
    edge = rng.uniform(0.03, 0.2)
    below, above = (left, rng.uniform(0.87, 0.98), right, 2), (left, -1, right, edge + 0.05)
    return rng.choice([below, below, above, (-1, -1, edge, 2), (1 - edge, -1, 2, 2)])


def _soft_mouth(face: np.ndarray, rng: Rng) -> np.ndarray:
    box = MOUTH + _OUTWARDS * rng.uniform(0.03, 0.25, 4)
    shape = _rectangle(box) if rng.random() < 0.5 else _blurred(_rounded(box, rng), 2)
    return _paste(face, grade(_blurred(face, rng.uniform(*SOFT_BLUR)), rng, 0.25), shape)


def _beard(face: np.ndarray, rng: Rng) -> np.ndarray:
    """Hair of any shade from black to white, round lips that still show."""
    jaw = np.hypot((_X - 0.5) / rng.uniform(0.22, 0.45), (_Y - 0.87) / rng.uniform(0.23, 0.3))
    lips = np.hypot((_X - 0.5) / rng.uniform(0.13, 0.18), (_Y - 0.775) / rng.uniform(0.04, 0.07))
    hair = _texture(rng, rng.uniform(1, 3))
    shape = np.clip((1.1 - jaw + 0.06 * hair) * 5, 0, 1) * np.clip((lips - 0.8) * 2, 0, 1) * rng.uniform(0.6, 0.97)
    colour = rng.choice([rng.uniform(12, 60), rng.uniform(40, 220)]) * rng.uniform((1, 0.85, 0.75), (1.15, 1, 1))
    return _paste(face, _shaded(colour, 1 + hair * rng.uniform(0.08, 0.25) + 0.12 * _texture(rng, 12)), shape)


def _sunglasses(face: np.ndarray, rng: Rng) -> np.ndarray:
    half_width, half_height, squareness, nose = rng.uniform((0.135, 0.08, 2, 0.015), (0.2, 0.15, 4, 0.06))
    across, down = np.abs(_X - 0.5), _Y - rng.uniform(0.36, 0.41)
    lens = np.abs((across - nose - half_width) / half_width) ** squareness + np.abs(down / half_height) ** squareness
    frame = (np.abs(down + half_height / 2) < rng.uniform(0.006, 0.025)) & (across < 0.43) & (lens > 1)
    tint = rng.uniform(0, 45) + rng.uniform(0, 12, 3) if rng.random() < 0.8 else rng.uniform(20, 170, 3)
    glass = _shaded(tint, 1 + rng.uniform(0, 0.6) * _texture(rng, rng.uniform(4, 14)))
    face = _paste(face, glass, (lens < 1) * min(1, rng.uniform(0.7, 1.3)))
    rims = frame | ((lens < 1) & (lens > rng.uniform(0.6, 1)))
    return _paste(face, _flat((10, 10, 10) if rng.random() < 0.7 else _colour(rng)), rims)


def _microphone(face: np.ndarray, rng: Rng) -> np.ndarray:
    """A round head on a handle. It may touch the lower lip or a corner of the mouth."""
    radius, angle = rng.uniform(0.05, 0.2), rng.uniform(0, np.pi)
    away = np.array([np.cos(angle), np.sin(angle)])
    x, y = (0.5, 0.77) + away * (radius + rng.uniform(0, 0.14) + 0.08 * abs(away[0]))
    along, across = (_X - x) * away[0] + (_Y - y) * away[1], (_X - x) * away[1] - (_Y - y) * away[0]
    shape = (np.hypot(along, across) < radius) | ((along > 0) & (np.abs(across) < radius * rng.uniform(0.2, 0.8)))
    shade = 1 + 0.15 * _texture(rng, 1.5) - (_Y - y) / radius * 0.25
    return _paste(face, _shaded(_colour(rng), shade), shape)


def _lettered(image: np.ndarray, row: float, ink: tuple[float, ...], rng: Rng) -> np.ndarray:
    """With one line of random text, centred on `row`."""
    text, scale, font = "".join(rng.choice(_LETTERS, 24)), rng.uniform(0.25, 0.7), int(rng.choice([0, 2, 3]))
    origin, weight = (int(rng.integers(-20, 25)), round(row * SIDE + 10 * scale)), int(rng.integers(1, 3))
    return cv2.putText(image.copy(), text, origin, font, scale, ink, weight, cv2.LINE_AA)


def _relit(face: np.ndarray, rng: Rng) -> np.ndarray:
    """Darker skin, dim or burnt-out light, and shadows."""
    if rng.random() < 0.5:
        return face
    gamma, gain = np.exp(rng.normal(0.1, 0.3)), rng.uniform(0.25, 1.5)
    levels = np.clip(np.linspace(0, 1, 256) ** gamma * gain * 255, 0, 255).astype(np.uint8)
    across, down = rng.normal(0, 0.6, 2)
    light = np.clip(1 + across * (_X - 0.5) + down * (_Y - 0.5), 0.2, 2).astype(np.float32)
    return cv2.multiply(cv2.LUT(face, levels), cv2.merge([light] * 3), dtype=cv2.CV_8U)


def _filmed(face: np.ndarray, rng: Rng) -> np.ndarray:
    """Edits that reach cover and face alike, and the error that a cover causes in the landmarks."""
    matrix = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), rng.normal(0, 3.5), np.exp(rng.normal(0, 0.07)))
    matrix[:, 2] = matrix[:, 2] + rng.normal(0, 2.2, 2)
    matrix[0] = (0, 0, SIDE - 1) - matrix[0] if rng.random() < 0.5 else matrix[0]
    face = grade(cv2.warpAffine(face, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE), rng, 1.2)
    finish = rng.random()
    if finish < 0.3:
        face = _blurred(face, rng.uniform(0.5, 1.8))
    elif finish < 0.4:
        face = sharpen(face, rng.uniform(0.5, 1.5))
    if rng.random() < 0.25:
        face = cv2.add(face, rng.standard_normal(face.shape, np.float32) * rng.uniform(2, 14), dtype=cv2.CV_8U)
    if rng.random() < 0.25:
        face = jpeg(face, int(rng.integers(15, 80)))
    return cv2.merge([cv2.cvtColor(face, cv2.COLOR_RGB2GRAY)] * 3) if rng.random() < 0.25 else face


def _colour(rng: Rng) -> tuple[float, ...]:
    """Black, white, a grey or any colour, equally often."""
    levels = (rng.uniform(0, 25), rng.uniform(230, 255), rng.uniform(0, 255), rng.uniform(0, 255, 3))
    return tuple(np.broadcast_to(levels[rng.integers(4)], 3).tolist())


def _flat(colour: tuple[float, ...]) -> np.ndarray:
    return cv2.rectangle(np.empty((SIDE, SIDE, 3), np.uint8), (0, 0), (SIDE, SIDE), colour, cv2.FILLED)


def _shaded(colour: tuple[float, ...] | np.ndarray, shade: np.ndarray) -> np.ndarray:
    return cv2.merge([np.clip(shade * level, 0, 255).astype(np.uint8) for level in colour])


def _texture(rng: Rng, grain: float) -> np.ndarray:
    """Noise of about unit spread, in blobs `grain` pixels wide."""
    return cv2.resize(rng.standard_normal((round(SIDE / grain),) * 2, np.float32), (SIDE, SIDE))


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def _polygon(points: np.ndarray) -> np.ndarray:
    return cv2.fillPoly(np.zeros((SIDE, SIDE), np.float32), [np.round(points * SIDE).astype(np.int32)], (1,))


def _rectangle(box: np.ndarray, degrees: float = 0) -> np.ndarray:
    corners, middle = box[[[0, 1], [2, 1], [2, 3], [0, 3]]], ((box[:2].clip(0) + box[2:].clip(max=1)) / 2).tolist()
    return _polygon(cv2.transform(corners[None], cv2.getRotationMatrix2D(middle, degrees, 1))[0])


def _rounded(box: np.ndarray, rng: Rng) -> np.ndarray:
    """An ellipse within `box`, or a star that reaches out of it."""
    box, angles = box.clip(-0.1, 1.1), np.linspace(0, 2 * np.pi, 48, endpoint=False)
    reach = 1 + rng.uniform(0, 0.5) * (rng.random() < 0.3) * np.sin(rng.integers(3, 9) * angles / 2) ** 2
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) * reach[:, None]
    return _polygon((box[:2] + box[2:]) / 2 + circle * (box[2:] - box[:2]) / 2)


def _paste(face: np.ndarray, layer: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    opacity = opacity.astype(np.float32)
    return cv2.blendLinear(layer, face, opacity, 1 - opacity)
