"""A first pass over the archive, before any model runs. It settles each record's id and fate."""
