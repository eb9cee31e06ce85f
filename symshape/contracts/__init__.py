"""Which inputs a model accepts: the one contract from which every command selects."""
