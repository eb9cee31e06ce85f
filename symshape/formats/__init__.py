"""Model formats. Each has a folder here, and all other code reaches it through `Format`."""
