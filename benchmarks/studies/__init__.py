"""The parts of `ablations.py`."""
