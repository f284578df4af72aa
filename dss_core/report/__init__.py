"""PDF reports. They need no browser and no network."""
