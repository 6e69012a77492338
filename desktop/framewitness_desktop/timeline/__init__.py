"""The timeline: thumbnails, marks and a lane for each kind of evidence, on one time axis."""
