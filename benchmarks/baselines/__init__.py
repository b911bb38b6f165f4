"""The systems that `ecr` is timed against. They need no network and no corpora, and only `stock_ray` needs Ray."""
