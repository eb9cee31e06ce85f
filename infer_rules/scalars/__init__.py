"""The Python numbers of a torch.export program. Each is a scalar tensor with contents."""
