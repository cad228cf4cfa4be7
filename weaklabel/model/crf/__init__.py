"""The Partial-CRF layer and its dynamic programmes."""
