"""The CRF, encoders, training and prediction. The only package that imports torch."""
