"""Running a whole model, to compare every value with its formula."""
