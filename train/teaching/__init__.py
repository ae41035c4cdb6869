"""Adding a user's own actions to a trained model, from a few takes and without its data."""
