"""Where work runs and where its results wait: folders, cache, executor and jobs."""
