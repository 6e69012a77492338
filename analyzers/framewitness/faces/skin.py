"""The patches of skin in which a pulse is sought."""

from framewitness.records import Box

SKIN_REGIONS: dict[str, Box] = {
    "Left forehead": (0.27, 0.1, 0.5, 0.26),
    "Right forehead": (0.5, 0.1, 0.73, 0.26),
    "Between the brows": (0.42, 0.26, 0.58, 0.42),
    "Nose": (0.43, 0.42, 0.57, 0.58),
    "Outer left cheek": (0.18, 0.46, 0.3, 0.64),
    "Inner left cheek": (0.3, 0.45, 0.42, 0.58),
    "Inner right cheek": (0.58, 0.45, 0.7, 0.58),
    "Outer right cheek": (0.7, 0.46, 0.82, 0.64),
}
"""As fractions of the aligned face. Left and right are the picture's."""
