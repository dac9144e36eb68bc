"""From a download to stored versions: who handed in what, and which version counts."""
