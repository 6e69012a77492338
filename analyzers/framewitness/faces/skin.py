"""The patches of skin in which a pulse is sought."""

from framewitness.records import Box

REGIONS: dict[str, Box] = {
    "Forehead": (0.33, 0.12, 0.67, 0.26),
    "Left cheek": (0.21, 0.47, 0.39, 0.64),
    "Right cheek": (0.61, 0.47, 0.79, 0.64),
}
"""As fractions of the stabilised face. Left and right are the picture's."""
