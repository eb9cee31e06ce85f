"""What `annotate` and `simplify` do: write a model back, with what is known of its shapes."""
