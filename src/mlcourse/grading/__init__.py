"""From stored facts to grades. Start at `pipeline.py`."""
