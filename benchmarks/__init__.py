"""Measurements of speed, scale and quality. None of them is a test."""

import sys

GCB = (sys.executable, "-m", "gcb")
