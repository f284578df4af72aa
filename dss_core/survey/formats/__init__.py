"""The files that a survey comes in, and the dig list that it goes out as."""
