"""Each section prints one or more tables."""
