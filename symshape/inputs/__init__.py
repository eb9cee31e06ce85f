"""What the user says of a model's inputs: their shapes, and conditions on their sizes."""
