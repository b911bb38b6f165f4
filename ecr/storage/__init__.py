"""Local folders and S3, behind one kind of path."""
