"""Runs a repaired notebook in a sandbox, and judges it from outside."""
