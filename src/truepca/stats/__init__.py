"""Statistics of a fitted model: how many components, what they mean, which rows are unusual."""
