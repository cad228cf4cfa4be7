"""The default training method, and the paper's."""
