"""The Python numbers of a torch.export program. Each is a scalar tensor with contents."""

MACS = 0  # unless a module or a binding says otherwise
