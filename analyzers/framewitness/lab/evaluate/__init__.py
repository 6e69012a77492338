"""Calibrate the verdict and measure it on labelled clips."""
