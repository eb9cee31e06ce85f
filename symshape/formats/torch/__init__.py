"""Everything that is particular to torch.export programs and to PyTorch."""
