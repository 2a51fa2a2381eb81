"""Each peer, in the fastest form that we found for it."""
