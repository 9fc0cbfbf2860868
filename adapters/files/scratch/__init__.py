"""What an import keeps on disk, in files that have no name, so that memory stays level."""
