"""The aligned face: level, centred and of fixed size, whatever the head and the camera do."""

import cv2
import numpy as np

from framewitness.media.crop import Square, cut_out

ALIGNED_SIZE = 96
"""Pixels across an aligned face. The temporal network and the grids in this package were made for this size."""
TEMPLATE = np.array([[0.32, 0.37], [0.68, 0.37], [0.5, 0.57], [0.35, 0.75], [0.65, 0.75]])
"""Where the landmarks of a face that looks at the camera land, as fractions of the side."""
_FITTED_LANDMARKS = [0, 1, 3, 4]
"""The eyes and the corners of the mouth. The nose is left out: it swings furthest when the head turns."""
_MOUTH_CENTRE = np.array([0.5, 0.75])
"""As fractions of the aligned face's side."""
MOUTH_ZOOM = 1.8
"""Magnification of the aligned mouth over the aligned face. It leaves the nose's tip and the chin in view."""
MOUTH_TEMPLATE = (TEMPLATE - _MOUTH_CENTRE) * MOUTH_ZOOM + 0.5
"""`TEMPLATE` for the aligned mouth."""


def alignment_matrix(landmarks: np.ndarray, size: int = ALIGNED_SIZE) -> np.ndarray:
    """The 2 x 3 similarity transform from the aligned face to the frame, fitted by least squares."""
    source = (TEMPLATE[_FITTED_LANDMARKS] * size) @ [1, 1j]
    target = landmarks[_FITTED_LANDMARKS] @ np.array([1, 1j])
    centred = source - source.mean()
    factor = np.vdot(centred, target) / np.vdot(centred, centred)
    shift = target.mean() - factor * source.mean()
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


def aligned_face(image: np.ndarray, landmarks: np.ndarray, size: int = ALIGNED_SIZE) -> np.ndarray:
    """The face as a square of `size` pixels, with its landmarks as near to `TEMPLATE` as a similarity allows."""
    return _warp(image, alignment_matrix(landmarks, size), size)


def aligned_mouth(image: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The lower part of the aligned face, at nearly twice its resolution."""
    zoom = np.eye(3)
    zoom[:2] = np.column_stack([np.eye(2) / MOUTH_ZOOM, (_MOUTH_CENTRE - 0.5 / MOUTH_ZOOM) * ALIGNED_SIZE])
    return _warp(image, alignment_matrix(landmarks) @ zoom, ALIGNED_SIZE)


def _warp(image: np.ndarray, matrix: np.ndarray, size: int) -> np.ndarray:
    """Sample `image` through `matrix` without aliasing."""
    step = float(np.hypot(*matrix[0, :2]))
    centre, reach = matrix @ (size / 2, size / 2, 1), round(0.75 * size * step) + 8
    left, top = int(centre[0]) - reach, int(centre[1]) - reach
    patch = cut_out(image, Square(left, top, 2 * reach))
    matrix[:, 2] -= (left, top)
    # The blur follows the face's size without a jump, since any jump would look like flicker.
    blur_variance = 0.2 * max(step**2 - 1, 0)
    while blur_variance > 1.2:
        patch, matrix, blur_variance = cv2.pyrDown(patch), matrix / 2, (blur_variance - 1) / 4
    if blur_variance > 0.05:
        patch = cv2.GaussianBlur(patch, (0, 0), blur_variance**0.5)
    return cv2.warpAffine(patch, matrix, (size, size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def grey(pictures: np.ndarray) -> np.ndarray:
    """The brightness of an RGB picture, or of a stack of them. It is a codec's luma, so it holds no colour noise."""
    strip = pictures.reshape(-1, *pictures.shape[-2:])
    return cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY).reshape(pictures.shape[:-1])
