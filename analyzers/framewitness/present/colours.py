"""The colours of the window and the report, as `#rrggbb`."""

from framewitness.records import Outcome

# After Okabe and Ito: distinct to colour-blind readers, and visible on white and on black.
BLUE, ORANGE, GREEN, PINK, GREY, YELLOW = "#3d9be0", "#e07b1f", "#1fa784", "#cc79a7", "#8c939b", "#f0e442"
WHITE = "#ffffff"

LINE_COLOURS = {"blue": BLUE, "green": GREEN, "pink": PINK, "orange": ORANGE, "grey": GREY}
"""By the names that analyzers declare, in the order in which a chart's detectors get them."""
OUTCOME_COLOURS = {
    Outcome.SIGNS: ORANGE,
    Outcome.NO_SIGNS: BLUE,
    Outcome.INCONCLUSIVE: GREY,
    Outcome.NOT_ASSESSED: GREY,
}
