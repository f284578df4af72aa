"""The theme and the widgets that pages share."""
