"""From a download to grades in the gradebook. Start reading at `pipeline`."""
