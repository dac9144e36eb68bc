"""One handler for each kind of value. To add a kind, write a `Kind` and list it in `plain.py`."""
