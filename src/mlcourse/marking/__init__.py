"""The page for marking by hand. `server` takes its requests, and `desk` holds the class."""
