"""Agreement with people's ratings, and the HTML report."""
