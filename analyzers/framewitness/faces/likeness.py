# OLD
from framewitness.faces.identity import appearance_embedding, appearance_features

describe, likeness = appearance_features, appearance_embedding
