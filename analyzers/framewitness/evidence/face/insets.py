"""Pictures of what a modality looks at in one frame. The window draws them, so nothing here may load a network."""

import cv2
import numpy as np

from framewitness.declaration import InsetPicture
from framewitness.faces.align import aligned_face
from framewitness.faces.skin import SKIN_REGIONS
from framewitness.faces.spectra import FREQUENCIES, spectrum_of
from framewitness.media.crop import upright_view

SHOWN_POWER = (-6, 1)
"""The log10 powers at the dark and the bright end of the colour map. Faces' spectra lie between them."""


def spectrum(image: np.ndarray, box: np.ndarray, landmarks: np.ndarray, roll: float) -> InsetPicture:
    """The face's two-dimensional power spectrum, with its radial profile."""
    measured = spectrum_of(*upright_view(image, box, roll))
    levels = np.interp(measured.picture, SHOWN_POWER, [0, 255]).astype(np.uint8)
    return InsetPicture(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS)[..., ::-1], {}, (FREQUENCIES, measured.profile))


def skin_patches(image: np.ndarray, box: np.ndarray, landmarks: np.ndarray, roll: float) -> InsetPicture:
    """The aligned face, with the patches whose colour gives the pulse."""
    return InsetPicture(aligned_face(image, landmarks), SKIN_REGIONS)
