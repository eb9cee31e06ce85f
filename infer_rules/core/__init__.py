"""What every rule stands on: values, signatures, the registry, and applying a rule."""
