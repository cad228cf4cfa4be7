"""Relations between the entities of a document, found by the rules of a relations file."""
