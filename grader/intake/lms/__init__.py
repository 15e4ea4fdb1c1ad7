"""One module for each LMS. Its `read` takes a download and returns the entries that it knows."""
