"""What pictures are made of: panels, charts, colours, and the frames that the player reads."""
