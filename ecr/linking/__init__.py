"""Joins the chains of a finished run into events across articles."""
