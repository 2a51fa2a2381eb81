"""Times filldown beside its peers. bench/run is the way in."""
