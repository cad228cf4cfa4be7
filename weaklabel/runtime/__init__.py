"""Running a batch function over a corpus: in processes, on Ray, into shards."""
