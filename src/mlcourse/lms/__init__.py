"""The files that Canvas and Moodle give out and take back."""
