"""What `infer` gives: the report, as JSON data and as a table."""
