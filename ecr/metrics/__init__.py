"""Coreference and span metrics."""
