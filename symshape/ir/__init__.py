"""Programs: values, ops, blocks and regions, and how to build and edit them."""
