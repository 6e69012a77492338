"""Covers, and harmless look-alikes, drawn on a frame as a video editor would. They share no code with training's."""

import cv2
import numpy as np

COVERS = "black box", "white box", "red box", "caption", "sticker", "pixelation", "blur"
LOOKALIKES = "subtitles", "sunglasses", "microphone", "soft mouth", "dim", "black and white", "grain"
_WHITE, _DARK = (255, 255, 255), (20, 20, 24)


def _layout(landmarks):
    """The middle of the eyes, that of the mouth, and the distance between them, which sizes everything."""
    eyes, mouth = landmarks[:2].mean(axis=0), landmarks[3:].mean(axis=0)
    return eyes, mouth, float(np.linalg.norm(eyes - mouth))


def _point(position):
    return tuple(np.round(position).astype(int).tolist())


def _patch(image, centre, reach):
    (left, top), (right, bottom) = (_point(np.maximum(centre + sign * reach, 0)) for sign in (-1, 1))
    return image[top:bottom, left:right]


def covered(image, landmarks, cover, part="mouth"):
    """A copy of the frame with one of `COVERS` over the mouth or the eyes."""
    image, (eyes, mouth, unit) = image.copy(), _layout(landmarks)
    centre, reach = (mouth, (0.75, 0.38)) if part == "mouth" else (eyes, (1.05, 0.27))
    patch = _patch(image, centre, unit * np.array(reach))
    height, width = patch.shape[:2]
    if cover == "pixelation":
        blocks = cv2.resize(patch, None, fx=4 / unit, fy=4 / unit, interpolation=cv2.INTER_AREA)
        patch[:] = cv2.resize(blocks, (width, height), interpolation=cv2.INTER_NEAREST)
    elif cover == "blur":
        patch[:] = cv2.GaussianBlur(patch, (0, 0), unit / 5)
    elif cover == "caption":
        patch[:] = cv2.putText(np.zeros_like(patch), "HE SAID WHAT", (2, height * 2 // 3), 0, unit / 130, _WHITE, 2)
    elif cover == "sticker":
        plate = cv2.ellipse(patch.copy(), ((width / 2, height / 2), (1.1 * width, 1.2 * height), 0), (255, 205, 50), -1)
        patch[:] = cv2.drawMarker(plate, (width // 2, height // 2), (200, 0, 90), cv2.MARKER_STAR, height // 2, 2)
    else:
        patch[:] = {"black box": 0, "white box": 255, "red box": (220, 30, 30)}[cover]
    return image


def uncovered(image, landmarks, lookalike):
    """A copy of the frame with one of `LOOKALIKES`, which leave the face fit to judge."""
    image, (eyes, mouth, unit) = image.copy(), _layout(landmarks)
    if lookalike == "subtitles":
        origin = 0, round(mouth[1] + 0.75 * unit)
        cv2.putText(image, "and then we went on to say that it was over", origin, 0, unit / 75, _WHITE, 2)
    elif lookalike == "sunglasses":
        cv2.line(image, _point(landmarks[0]), _point(landmarks[1]), _DARK, max(1, round(unit / 16)))
        for eye in landmarks[:2]:
            cv2.ellipse(
                image, _point(eye + 0.08 * (eye - eyes)), _point((0.4 * unit, 0.3 * unit)), 0, 0, 360, _DARK, -1
            )
    elif lookalike == "microphone":
        cv2.circle(image, _point(mouth + unit * np.array([0.2, 0.65])), round(0.38 * unit), (35, 35, 40), -1)
    elif lookalike == "soft mouth":
        patch = _patch(image, mouth, unit * np.array([0.8, 0.55]))
        patch[:] = cv2.GaussianBlur(patch, (0, 0), unit / 25)
    elif lookalike == "dim":
        image = (110 * (image / 255) ** 1.3).astype(np.uint8)
    elif lookalike == "black and white":
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    else:
        image = np.clip(image + np.random.default_rng(int(image.sum())).normal(0, 12, image.shape), 0, 255)
    return image.astype(np.uint8)
