"""Fields: what they may be, and how they are added, changed and converted."""
