"""Raw documents from files, folders and frames."""
