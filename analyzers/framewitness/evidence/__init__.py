"""The analyzers, in a folder for each subject. `framewitness.modalities` lists them."""
