"""What to ask for next: seeds, scope, the frontier and the scheduler."""
