"""The HTML report of an output folder, and the display of an article in it or in a notebook."""
