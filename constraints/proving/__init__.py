"""The budgeted search that answers what the solved form leaves open, with sympy's help."""
