"""Following a user's torch module layer by layer, so that it can be measured and trained here."""
