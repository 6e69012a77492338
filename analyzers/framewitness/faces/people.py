# OLD
from framewitness.faces.identity import group_tracklets

group = group_tracklets
