"""What a user can see of the work: `explain`, `profile` and progress."""
