"""What prediction needs: the networks, the CRF, decoding and the model folder."""
