"""A reader for each file format. Each yields rows as the file has them, and knows nothing of what they mean."""
