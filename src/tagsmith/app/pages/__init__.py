"""The pages. Each draws itself for a visitor and the model that they have chosen."""
