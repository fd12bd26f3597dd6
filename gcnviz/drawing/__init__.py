"""What pictures are made of: panels, charts, colours, and the frames that the player reads."""

from gcnviz.drawing.reel import Action, Frame, Header, Link, Note, Notes, Panel, Recording, Reel

__all__ = ["Action", "Frame", "Header", "Link", "Note", "Notes", "Panel", "Recording", "Reel"]
