"""Finding the articles that are copies of others, with neither Ray nor a model."""
