"""Taking a run away: as a page that replays it, as tables, and as a script."""
