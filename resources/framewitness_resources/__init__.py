"""Trained weights, calibration, recipes and other files that ship with Framewitness."""
