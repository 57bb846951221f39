"""The book: Markdown with checked claims, as a static site. Also the same views in a notebook."""
