"""Finds the uses that the step from one API snapshot to another breaks."""
