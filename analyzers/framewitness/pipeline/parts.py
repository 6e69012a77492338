from framewitness.pipeline.regrouping import regroup  # noqa: F401  # OLD
from framewitness.pipeline.tracklets import Tracklet, reassess  # noqa: F401  # OLD
