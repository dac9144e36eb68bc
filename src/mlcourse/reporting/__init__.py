"""From the gradebook to tables, pages and uploads."""
