"""An import's working data, kept in unnamed temporary files so that memory does not grow."""
